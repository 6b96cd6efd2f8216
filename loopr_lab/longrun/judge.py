"""Runs the tests and the scores on a clean checkout of a commit, and weighs what they report."""

import json
import os
import re
import shlex
import shutil
import stat
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from loopr_lab.errors import InputError
from loopr_lab.language import _
from loopr_lab.longrun.checkout import INJECTED, Checkout, SetupFailed, Workbench
from loopr_lab.longrun.folders import is_plain_file, remove, scan
from loopr_lab.longrun.pass_checks import Doubt, first_doubt, written_during
from loopr_lab.longrun.scope import CACHE, CODE, STEERING
from loopr_lab.longrun.test_report import RunnerReport, read_report
from loopr_lab.supervisor import Finished

PLUGIN = "loopr_plugin"
MISSING = "(command )?not found|No such file or directory|No module named pytest"
PACKAGE = re.compile(r"(?:src/|lib/)?(\w+)/__init__\.py")


@dataclass(frozen=True)
class Trial:
    run: Finished
    report: RunnerReport = field(default_factory=RunnerReport)
    doubt: Doubt | None = None
    passed: int = 0
    setup_failed: bool = False

    @property
    def ok(self) -> bool:
        return not (self.run.code or self.run.cap or self.doubt)


class Judge(Checkout):
    def __init__(self, bench: Workbench, root: Path, log: Path) -> None:
        super().__init__(bench, root, "checkout.index")
        self.log = log
        self.runs: list[Finished] = []
        self.turns: list[tuple[float, float]] = []  # When the agent was at work.
        self.by_products: set[str] = set()  # Files that merely running the tests writes.
        self.without_plugin: set[str] = set()
        self._at_start: dict[str, RunnerReport] = {}
        self._trials: dict[tuple[str, frozenset[tuple[str, str]]], Trial] = {}

    def baseline(self, command: str, *, hidden: bool = False) -> None:
        """Test the person's commit, and refuse what no agent could mend."""
        trial = self.test(self.repository.base, command, hidden=hidden)
        if trial.setup_failed:
            words = trial.run.output.strip()[-1000:]
            raise InputError(_("SETUP exited {code}: {words}", code=trial.run.code, words=words))
        if trial.run.code and not trial.report["pytest"] and PLUGIN in trial.run.output:
            self.without_plugin.add(command)
            self._trials = {key: t for key, t in self._trials.items() if t is not trial}
            trial = self.test(self.repository.base, command, hidden=hidden)
        self._at_start[command] = trial.report
        program = next((word for word in command.split() if "=" not in word), command)
        found = re.search(
            rf"(?<![\w.-]){re.escape(program.removeprefix('../'))}: ({MISSING})", trial.run.output
        )
        path = os.path.normpath(f"{self.scope.project}/{program}")
        if (
            found
            and not trial.report.totals
            and not ("/" in program and self.scope.is_permitted(path))
        ):
            raise InputError(_("a test command in loop.env cannot run: {cause}", cause=found[0]))
        if copies := trial.report["other copy"]:
            raise InputError(
                _(
                    "the tests load {path}, and not the code that is being judged; install the "
                    "project as editable (pip install -e .), or do that in SETUP",
                    path=min(copies),
                )
            )

    def test(
        self, commit: str, command: str, *, hidden: bool = False, whole: bool = False
    ) -> Trial:
        """Unless `whole`, without the agent's extra tests. No trial is repeated."""
        key = command, self.solution(commit, whole)
        if key not in self._trials:
            self._trials[key] = self.trial(commit, command, hidden=hidden, whole=whole)
        return self._trials[key]

    def solution(self, commit: str, whole: bool = False) -> frozenset[tuple[str, str]]:
        """What is judged of a commit, in a form that is equal for equal files."""
        left_out = set() if whole else self.checkpoints.extra_tests(commit)
        return frozenset(
            i for i in self.checkpoints.changes(commit).items() if i[0] not in left_out
        )

    def trial(
        self,
        commit: str,
        command: str,
        *,
        hidden: bool,
        whole: bool = False,
        env: dict[str, str] | None = None,
        **options: Any,
    ) -> Trial:
        try:
            before = self._prepare(commit, whole)
        except SetupFailed as failure:
            return Trial(failure.finished, setup_failed=True)
        observed = self.root.with_name(f"{self.root.name}.observed")
        try:
            env = self._observe(commit, command, observed) | (env or {})
            run = self.run(command, env, log=None if hidden else self.log, **options)
            self.runs.append(run)
            new, changed = self._differences(before)
            xml = (self.root / path for path in sorted(new | changed) if path.endswith(".xml"))
            documents = [path.read_bytes() for path in xml if is_plain_file(path)]
            documents = [document for document in documents if b"<testcase" in document]
            report = read_report(observed.read_bytes(), documents, run.output)
        finally:
            observed.unlink(missing_ok=True)
        self._clean(new, changed, before)

        frozen = {p for p in changed if p in self.repository.modes and not CACHE.search(p)}
        if not hidden:
            self.by_products |= {path for path in new if not STEERING.search(path)}
        if commit == self.repository.base:  # What these tests rewrite is no solution's doing.
            self.by_products |= {path for path in frozen if not path.endswith(CODE)}
        rewritten = list(filter(self.scope.is_protected, frozen - self.by_products))
        return self._weigh(run, report, self._at_start.get(command, report), rewritten)

    def _weigh(
        self, run: Finished, report: RunnerReport, start: RunnerReport, rewritten: list[str]
    ) -> Trial:
        # SETUP may install into an environment outside the project, as the agent did before it.
        read = (p for p in report["read"] if not (self.settings.setup and "-packages/" in p))
        doubt = first_doubt(
            report,
            start,
            rewritten=rewritten,
            borrowed=written_during(self.turns, read),
            is_permitted=self.scope.is_permitted,
        )
        if doubt and not run.code:
            return Trial(run, report, doubt)
        passed = int(not run.code) if report.totals is None else report.totals["passed"]
        # Tests in the agent's new files are progress only in a project that has no others.
        old = [
            o for name, o in report.outcomes.items() if name.split("::")[0] in self.repository.modes
        ]
        return Trial(run, report, None, old.count("passed") if old and report["pytest"] else passed)

    def _prepare(self, commit: str, whole: bool) -> dict[str, os.stat_result]:
        self.switch(commit)
        for path in () if whole else self.checkpoints.extra_tests(commit):
            remove(self.root / path)
        files = scan(self.root)
        for start, end in self.turns[-1:]:
            if any(start <= status.st_ctime <= end for status in files.values()):
                self.is_filled = False  # The agent found its way here.
                return self._prepare(commit, whole)
        return files

    def _differences(self, before: dict[str, os.stat_result]) -> tuple[set[str], set[str]]:
        """The new paths and the changed ones. No program can set a file's ctime back."""
        after, changed = scan(self.root), set()
        for path, old in before.items():
            now = after.get(path)
            is_same_kind = now and now.st_mode == old.st_mode
            if not (
                now
                and is_same_kind
                and (now.st_ctime_ns == old.st_ctime_ns or stat.S_ISDIR(now.st_mode))
            ):
                changed.add(path)
        return after.keys() - before.keys(), changed

    def _clean(self, new: set[str], changed: set[str], before: dict[str, os.stat_result]) -> None:
        """Leave nothing of a run for the next, or for the agent to find."""
        for path in sorted(new | changed):
            remove(self.root / path)
        for path in sorted(filter(self.is_environment, changed)):
            original, was = self.repository.top / path, before[path]
            if is_plain_file(original) and original.stat().st_mtime_ns == was.st_mtime_ns:
                (self.root / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(original, self.root / path)
            else:
                self.is_filled = False

    def _observe(self, commit: str, command: str, observed: Path) -> dict[str, str]:
        """The variables that start the observers in injected/, and the brief that they read."""
        prefix = "" if self.scope.project == "." else f"{self.scope.project}/"
        inits = (path for path in self.repository.modes if path.endswith("/__init__.py"))
        packages = (
            PACKAGE.fullmatch(p.removeprefix(prefix)) for p in inits if self.scope.is_permitted(p)
        )
        brief = {
            "root": f"{self.root}/",
            "changed": [f"{self.root}/{path}" for path in self.checkpoints.changes(commit)],
            "began": time.time(),
            "permitted": self.scope.permitted,
            "packages": [found[1] for found in packages if found],
            "originals": [f"{path}/" for path in self.repository.originals],
        }
        observed.write_text(json.dumps(brief) + "\n")
        preload = json.dumps(str(INJECTED / "observer.cjs"), ensure_ascii=False)
        env = {"LOOPR_OBSERVED": str(observed), "NODE_OPTIONS": f"--require {preload}"}
        env["PYTHONDONTWRITEBYTECODE"] = "1"
        if command in self.without_plugin:
            return env | {"PYTEST_ADDOPTS": shlex.quote(f"--junitxml={self.root}/loopr-junit.xml")}
        return env | {"PYTEST_PLUGINS": PLUGIN}
