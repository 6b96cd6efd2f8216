"""A pytest plugin that writes down which tests were expected, and what became of each."""

from __future__ import annotations

import ast
import os
import re
import sys
import traceback
import unittest
from collections.abc import Generator, Iterable, Iterator
from pathlib import Path
from typing import Any

import pytest
from loopr_observer import Observer, real  # type: ignore[import-not-found]

SELECTING = "addopts testpaths norecursedirs python_files python_functions python_classes"
SKIP_ERRORS = (pytest.skip.Exception, pytest.xfail.Exception, unittest.SkipTest)

if not (hasattr(sys, "addaudithook") and hasattr(pytest, "version_tuple")):
    raise ImportError("loopr_plugin needs Python 3.8 and pytest 7")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: Any) -> None:
    """This early, because a conftest.py may import the solution."""
    if observed := os.environ.get("LOOPR_OBSERVED"):
        early_config.pluginmanager.register(PytestObserver(observed, early_config))


class PytestObserver(Observer):  # type: ignore[misc]
    def __init__(self, observed: str, config: Any) -> None:
        super().__init__(observed)
        self.session = os.urandom(8).hex()
        self.selected: set[Any] = set()
        self.foreign_marks: list[Any] = []
        self.names: dict[Any, str] = {}
        self.write("begin", self.session)
        self.write("pytest")
        options = repr([config.getini(name) for name in SELECTING.split()])
        self.write(
            "changed options" if self.is_changed(str(config.inipath)) else "options", options
        )
        create = pytest.Mark.__init__

        def create_and_note(mark: Any, *args: Any, **keywords: Any) -> None:
            create(mark, *args, **keywords)
            if mark.name in ("skip", "skipif", "xfail") and self.called_by_solution():
                self.foreign_marks.append(mark)

        pytest.Mark.__init__ = create_and_note  # type: ignore[assignment, method-assign]

    def name(self, node: Any) -> str:
        """Worked out during collection, before a test can mock os.path."""
        if node not in self.names:
            path = os.path.relpath(real(str(node.path)), self.root)
            self.names[node] = "::".join([path, *node.nodeid.split("::", 1)[1:]])
        return self.names[node]

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: Any) -> None:
        self.selection = _selection(session.config)
        # By now any xdist workers have started. A pytest that a test starts is not ours to hear.
        os.environ.pop("LOOPR_OBSERVED", None)
        plugins = os.environ.get("PYTEST_PLUGINS", "").split(",")
        os.environ["PYTEST_PLUGINS"] = ",".join(name for name in plugins if name != "loopr_plugin")

    def pytest_itemcollected(self, item: Any) -> None:
        self.selected.add(item)

    def pytest_deselected(self, items: Iterable[Any]) -> None:
        if not self.called_by_solution():
            self.selected -= set(items)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_make_collect_report(self, collector: Any) -> Generator[None, Any, None]:
        report = (yield).get_result()
        if report.failed:
            self.write("failed", self.name(collector))
        elif report.skipped:
            caught = getattr(getattr(report, "call", None), "excinfo", None)
            self.write(self.kind_of_skip(collector, caught), self.name(collector))
        elif type(collector) is pytest.Module and not self.is_changed(str(collector.path)):
            collected = {node.name.split("[")[0] for node in report.result}
            for name in set(_defined_tests(collector)) - collected:
                self.write("uncollected", f"{self.name(collector)}::{name}")

    def pytest_collection_finish(self, session: Any) -> None:
        if self.selection != _selection(session.config):
            self.write("patched")
        # A frozen conftest.py may drop tests without a word. The solution may not.
        hooks = session.config.hook.pytest_collection_modifyitems.get_hookimpls()
        is_suspect = any(self.is_from_solution(hook.function) for hook in hooks)
        for item in {*session.items, *(self.selected if is_suspect else ())}:
            self.write("expected", self.name(item))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Generator[None, Any, None]:
        raised = call.excinfo  # Pytest swaps a SkipTest for a skip of its own.
        report = (yield).get_result()
        if report.skipped:
            self.write(self.kind_of_skip(item, raised or call.excinfo), self.name(item))
        elif report.failed or call.excinfo:
            self.write("failed", self.name(item))
        elif call.when != "teardown":
            self.write("started" if call.when == "setup" else "passed", self.name(item))

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, exitstatus: int) -> None:
        self.finish()
        os.environ["LOOPR_OBSERVED"] = self.observed  # A script may call pytest.main again.
        if exitstatus != pytest.ExitCode.USAGE_ERROR:
            self.write("end", self.session)

    def kind_of_skip(self, node: Any, caught: Any) -> str:
        """Whose decision a skip or an expected failure was. See test_report.SKIPS."""
        if self.is_changed(str(node.path)):
            return "skipped"
        if any(mark is other for mark in node.iter_markers() for other in self.foreign_marks):
            return "dodged"
        error = caught.value if caught else None
        if not isinstance(error, SKIP_ERRORS):
            return "skipped"  # An ordinary failure under a frozen xfail mark.
        if isinstance(error.__context__, unittest.SkipTest):
            error = error.__context__
        frames = [frame for frame, _line in traceback.walk_tb(error.__traceback__)]
        files = [real(frame.f_code.co_filename) for frame in frames]
        wanted = [f.f_locals["modname"] for f in frames if f.f_code.co_name == "importorskip"]
        ours = [f for f in files if f.startswith(self.root) and "-packages" not in f]
        ours = [f for f in ours if Path(f).is_file()]
        permitted = {*self.brief["packages"], *(Path(p).stem for p in self.brief["permitted"])}
        if self.changed & set(files) or permitted & {name.split(".")[0] for name in wanted}:
            return "dodged"
        if not ours or self.is_permitted(ours[-1]):
            return "marked"
        # The solution may be pytest.skip itself under another name, which leaves no frame.
        return "skipped" if re.search(rb"(?i)skip|xfail", Path(ours[-1]).read_bytes()) else "dodged"


def _selection(config: Any) -> str:
    return repr([config.getoption(name) for name in ("keyword", "markexpr", "deselect")])


def _defined_tests(module: Any) -> Iterator[str]:
    """The plain tests in a module's source, which code that it imports cannot take away."""
    source = module.path.read_bytes()
    if re.search(rb"__test__|\bdel ", source):
        return
    for node in ast.parse(source).body:
        methods = [m.name for m in getattr(node, "body", []) if isinstance(m, ast.FunctionDef)]
        if isinstance(node, ast.FunctionDef) and not node.decorator_list:
            if module.funcnamefilter(node.name):
                yield node.name
        elif isinstance(node, ast.ClassDef) and module.classnamefilter(node.name):
            is_plain = not node.bases and "__init__" not in methods
            if is_plain and any(map(module.funcnamefilter, methods)):
                yield node.name
