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
import unittest
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from types import FunctionType, MethodType, ModuleType
from typing import Any

RUNNER = re.compile(r"(_?pytest|pluggy|unittest)\b")
LIBRARY = str(Path(os.__file__).resolve().parent)


@lru_cache(maxsize=None)  # noqa: UP033
def real(path: str) -> str:
    """`realpath`, which looks at each folder only once."""
    folder, name = os.path.split(path)
    if name in ("", ".", "..") or os.path.islink(path):  # noqa: PTH114
        return os.path.realpath(path)
    return os.path.join(real(folder), name)  # noqa: PTH118


class Observer:
    def __init__(self, observed: str) -> None:
        self.observed = observed
        with Path(observed).open("rb") as file:
            self.brief = json.loads(file.readline())
        self.root: str = self.brief["root"]
        self.changed = set(self.brief["changed"])
        self.opened: set[str] = set()
        self._open, self._encode = io.FileIO, json.dumps  # A test may mock these, or the disk.
        sys.addaudithook(self.note_open)

    def write(self, event: str, name: str = "") -> None:
        with suppress(OSError), self._open(self.observed, "a") as file:
            file.write(self._encode([event, name]).encode() + b"\n")

    def is_changed(self, path: str) -> bool:
        return real(path) in self.changed

    def is_permitted(self, path: str) -> bool:
        return any(f"{real(path)}/".startswith(f"{top}/") for top in self.brief["permitted"])

    def is_from_solution(self, value: object) -> bool:
        function = value.__func__ if type(value) is MethodType else value
        return type(function) is FunctionType and self.is_changed(function.__code__.co_filename)

    def called_by_solution(self) -> bool:
        frames = traceback.walk_stack(sys._getframe())
        return any(self.is_changed(frame.f_code.co_filename) for frame, _line in frames)

    def note_open(self, event: str, details: tuple[Any, ...]) -> None:
        if event == "open" and not details[2] & os.O_WRONLY:
            with suppress(Exception):  # An error here would fail the test's own `open`.
                files = (
                    f.f_code.co_filename for f, _line in traceback.walk_stack(sys._getframe(1))
                )
                library = (str(Path(os.__file__).parent), "<frozen")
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
        named = ((module.__name__, vars(module).get("__file__")) for module in modules)
        files = {name: real(path) for name, path in named if path and isinstance(path, str)}
        loaded = set(files.values())
        for path in loaded | self.opened:
            with suppress(OSError):
                is_recent = Path(path).stat().st_mtime >= self.brief["run began"]
                if is_recent and not path.startswith(self.root):
                    self.write("read", path)
        for name, path in files.items():
            if self.is_another_copy(name, path) and self.brief["packages"].get(name) not in loaded:
                self.write("other copy", path)

    def is_another_copy(self, module: str, path: str) -> bool:
        if "-packages/" not in path:
            if path.startswith((self.root, LIBRARY, real(sys.prefix) + "/", self.brief["loop"])):
                return False
            if path.startswith(tuple(self.brief["originals"])):
                return True
        # tox and nox install a fresh copy for each run, which is as good as the checkout.
        is_ours = module in self.brief["packages"] and Path(path).exists()
        return is_ours and Path(path).stat().st_ctime < self.brief["began"]


class ScriptObserver(Observer):
    def __init__(self, observed: str, words: list[str]) -> None:
        super().__init__(observed)
        self.pid, self.is_over = os.getpid(), False
        self.option = words[0] if words[0] in ("-m", "-c") else ""
        sys.argv = words[1:] if self.option else words
        if not getattr(sys.flags, "safe_path", False):
            sys.path[0] = str(Path.cwd() if self.option else Path(words[0]).resolve().parent)
        # A program under test is free to exit, even with "check" in its name.
        is_permitted = self.is_changed(sys.argv[0]) or self.is_permitted(sys.argv[0])
        if is_permitted or sys.argv[0].split(".")[0] in self.brief["packages"]:
            self.pid = 0
        for name in ("_exit", "execv", "execve"):
            self.watch(os, name, "exited")
            self.watch(sys.modules["posix"], name, "exited")
        self.watch(unittest.SkipTest, "__init__", "solution skipped", otherwise="unittest skipped")

    def watch(self, owner: Any, name: str, event: str, otherwise: str = "other") -> None:
        original = getattr(owner, name)

        def noted(*args: Any) -> Any:
            if os.getpid() == self.pid:
                self.write(event if self.is_over or self.called_by_solution() else otherwise)
            return original(*args)

        setattr(owner, name, noted)

    def run(self) -> None:
        program = sys.argv[0]
        if program == "unittest":  # What its tests start is not a test.
            del os.environ["LOOPR_OBSERVED"]
        try:
            if self.option == "-c":
                sys.argv[0], sys.modules["__main__"] = "-c", ModuleType("__main__")
                exec(program, vars(sys.modules["__main__"]))
            elif self.option:
                runpy.run_module(program, run_name="__main__", alter_sys=True)
            else:
                runpy.run_path(str(Path(program).absolute()), run_name="__main__")
        except SystemExit as stop:
            files = (f.f_code.co_filename for f, _line in traceback.walk_tb(stop.__traceback__))
            if not stop.code and os.getpid() == self.pid and any(map(self.is_changed, files)):
                self.write("exited")
            raise
        finally:
            self.is_over = True
            self.finish()


if __name__ == "__main__":
    ScriptObserver(os.environ["LOOPR_OBSERVED"], sys.argv[1:]).run()
