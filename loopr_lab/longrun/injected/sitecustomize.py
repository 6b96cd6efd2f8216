"""Python runs this as it starts, in the project's own environment: keep it to old syntax.

An editable install names the person's folder. This turns it towards the copy that is in use.
"""

import json
import os
import re
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from pathlib import Path

HERE = Path(__file__).parent


def redirect_editable_installs(copy: str, *originals: str) -> None:
    environments = (os.path.realpath(sys.prefix) + "/", str(HERE))

    def moved(path: str) -> str:
        real = os.path.realpath(path) + "/"
        inside = [folder for folder in originals if real.startswith(folder + "/")]
        if not inside or ("-packages" in real and real.startswith(environments)):
            return path
        target = copy + real[len(max(inside, key=len)) : -1]
        return target if Path(target).parent.exists() and Path(path) != HERE else path

    sys.path[:] = map(moved, sys.path)
    for finder in sys.meta_path:  # The import hooks of setuptools and of hatch.
        module = sys.modules.get(finder.__module__)
        table = getattr(module, "MAPPING", None) or getattr(finder, "_redirections", {})
        table.update({name: moved(path) for name, path in table.items()})


def observe_a_test_script() -> None:
    """pytest has a plugin. unittest, a test script or `-c "assert ..."` starts again, observed."""
    words = getattr(sys, "orig_argv", [])  # Since Python 3.10.
    start = len(words) - len(sys.argv)
    if start < 1:
        return
    option = words[start - 1] if words[start - 1] in ("-m", "-c") else ""
    sign = {"-c": "assert", "-m": r"^(?!pytest).*(test|check|verif)"}
    is_there = option or os.access(words[start], os.F_OK)  # If not, Python itself says so.
    if is_there and re.search(sign.get(option, r"(test|check|verif)[^/]*\.py$"), words[start]):
        start -= bool(option)
        observer = str(HERE / "loopr_observer.py")
        os.execv(sys.executable, [sys.executable, *words[1:start], observer, *words[start:]])


def run_the_sitecustomize_that_this_hides() -> None:
    spec = PathFinder.find_spec(__name__, [path for path in sys.path if Path(path) != HERE])
    if spec and spec.loader:
        sys.modules[__name__] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[__name__])


if "LOOPR_OBSERVED" in os.environ:
    observe_a_test_script()
if "LOOPR_COPY" in os.environ:
    redirect_editable_installs(*json.loads(os.environ["LOOPR_COPY"]))
run_the_sitecustomize_that_this_hides()
