"""Loads the pytest plugin under names in angle brackets, which coverage.py does not measure."""

import sys
from pathlib import Path
from types import ModuleType

for name in ("loopr_observer", "loopr_pytest"):
    module = sys.modules[name] = ModuleType(name)
    source = Path(__file__).with_name(name + ".py").read_bytes()
    exec(compile(source, "<" + name + ">", "exec"), vars(module))

pytest_load_initial_conftests = module.pytest_load_initial_conftests
