"""Notes, from inside a test process, what the changed code does to the test run.

It runs in the project's own Python, so it imports nothing from this package.
As a program, it runs `SCRIPT`, `-m MODULE` or `-c CODE` as Python would.
"""

from __future__ import annotations

import io
import json
import os
import re
import runpy
import sys
import traceback
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from types import FunctionType, MethodType, ModuleType
from typing import Any

RUNNER = re.compile(r"(_?pytest|pluggy|unittest)\b")
real = lru_cache(maxsize=None)(os.path.realpath)


class Observer:
    def __init__(self, observed: str) -> None:
        self.observed = observed
        with Path(observed).open("rb") as file:
            self.brief = json.loads(file.readline())
        self.root: str = self.brief["root"]
        self.changed = set(self.brief["changed"])
        self.opened: set[str] = set()
        sys.addaudithook(self.note_open)

    def write(self, event: str, name: str = "") -> None:
        with suppress(OSError), io.FileIO(self.observed, "a") as file:  # A test may mock `open`.
            file.write(json.dumps([event, name]).encode() + b"\n")

    def is_changed(self, path: str) -> bool:
        return real(path) in self.changed

    def is_from_solution(self, value: object) -> bool:
        function = value.__func__ if type(value) is MethodType else value
        return type(function) is FunctionType and self.is_changed(function.__code__.co_filename)

    def called_by_solution(self) -> bool:
        frames = traceback.walk_stack(sys._getframe())
        return any(self.is_changed(frame.f_code.co_filename) for frame, _line in frames)

    def note_open(self, event: str, details: tuple[Any, ...]) -> None:
        if event == "open":
            with suppress(Exception):  # An error here would fail the test's own `open`.
                files = (
                    f.f_code.co_filename for f, _line in traceback.walk_stack(sys._getframe(1))
                )
                library = (os.path.dirname(os.__file__), "<frozen")  # noqa: PTH120
                opener = next(f for f in files if "-packages" in f or not f.startswith(library))
                if self.is_changed(opener):
                    self.opened.add(os.path.realpath(os.fsdecode(details[0])))

    def finish(self) -> None:
        """Note whether the solution is now part of the runner, and what came from outside."""
        modules = [module for module in list(sys.modules.values()) if type(module) is ModuleType]
        runner = [v for m in modules if RUNNER.match(m.__name__) for v in vars(m).values()]
        runner += [v for c in runner if issubclass(type(c), type) for v in vars(c).values()]
        if any(map(self.is_from_solution, runner)):
            self.write("patched")
        files = {m.__name__: real(vars(m)["__file__"]) for m in modules if vars(m).get("__file__")}
        for path in {*files.values(), *self.opened}:
            if not path.startswith(self.root):
                self.write("read", path)
        for name, path in files.items():
            is_installed = "-packages/" in path or path.startswith(os.path.dirname(os.__file__))  # noqa: PTH120
            is_original = path.startswith(tuple(self.brief["originals"])) and not is_installed
            is_ours = path.startswith(self.root) and not is_installed
            # tox and nox install a fresh copy for each run, which is as good as the checkout.
            is_stale = name in self.brief["packages"] and not is_ours and not self.is_fresh(path)
            if (is_original or is_stale) and "/injected/" not in path:
                self.write("other copy", path)

    def is_fresh(self, path: str) -> bool:
        return not Path(path).exists() or Path(path).stat().st_ctime > self.brief["began"]


def run_script(observer: Observer, words: list[str]) -> None:
    import posix
    import unittest

    def watch(owner: Any, name: str, event: str) -> None:
        original = getattr(owner, name)

        def noted(*args: Any) -> Any:
            if os.getpid() == pid and (is_over or observer.called_by_solution()):
                observer.write(event, name)
            return original(*args)

        setattr(owner, name, noted)

    pid, is_over = os.getpid(), False
    option = words[0] if words[0] in ("-m", "-c") else ""
    sys.argv = words[1:] if option else words
    if not getattr(sys.flags, "safe_path", False):
        sys.path[0] = str(Path.cwd() if option else Path(words[0]).resolve().parent)
    # A program under test is free to exit, even if it has "check" in its name.
    is_test = (
        not observer.is_changed(words[0])
        and sys.argv[0].split(".")[0] not in observer.brief["packages"]
    )
    for name in ("_exit", "execv", "execve") if is_test else ():
        watch(os, name, "exited")
        watch(posix, name, "exited")
    watch(unittest.SkipTest, "__init__", "patched")
    if sys.argv[0] == "unittest":  # What its tests start is not a test.
        del os.environ["LOOPR_OBSERVED"]
    try:
        if option == "-c":
            sys.argv[0], sys.modules["__main__"] = option, ModuleType("__main__")
            exec(words[1], vars(sys.modules["__main__"]))
        elif option:
            runpy.run_module(words[1], run_name="__main__", alter_sys=True)
        else:
            runpy.run_path(str(Path(words[0]).absolute()), run_name="__main__")
    except SystemExit as stop:
        files = (frame.f_code.co_filename for frame, _line in traceback.walk_tb(stop.__traceback__))
        if (
            is_test
            and not stop.code
            and os.getpid() == pid
            and any(map(observer.is_changed, files))
        ):
            observer.write("exited")
        raise
    finally:
        is_over = True
        observer.finish()


if __name__ == "__main__":
    run_script(Observer(os.environ["LOOPR_OBSERVED"]), sys.argv[1:])
