"""Runs the tests and the scores on a clean checkout of a commit, and weighs what they report."""

import json
import os
import re
import shlex
import time
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from loopr_lab.errors import InputError
from loopr_lab.language import _
from loopr_lab.longrun.checkout import INJECTED
from loopr_lab.longrun.clean_checkout import CleanCheckout
from loopr_lab.longrun.folders import FILE_CLOCK_LAG, is_plain_file
from loopr_lab.longrun.pass_checks import Doubt, first_doubt, written_during
from loopr_lab.longrun.scope import CACHE, CODE, STEERING
from loopr_lab.longrun.test_report import RunnerReport, read_report
from loopr_lab.supervisor import Finished

PLUGIN = "loopr_plugin"
NO_PROGRAM = "(?:command )?not found|No such file or directory|No module named pytest"
NO_FILE = (  # As sh, bash, python and pytest say it.
    r"^sh: 0: cannot open (.+): No such file|^bash: ([^:]+): No such file"
    r"|can't open file '(.+)': \[Errno 2\]|^ERROR: file or directory not found: (.+)"
)


@dataclass(frozen=True)
class Trial:
    """One command on one commit."""

    run: Finished
    report: RunnerReport = field(default_factory=RunnerReport)
    doubt: Doubt | None = None
    passed: int = 0
    setup_failed: bool = False

    @property
    def ok(self) -> bool:
        return not (self.run.code or self.run.cap or self.doubt)


@dataclass(frozen=True)
class Tested:
    commit: str
    quick: Trial
    final: Trial
    hidden_failed: bool

    @property
    def ok(self) -> bool:
        return self.final.ok and not self.hidden_failed

    @property
    def doubt(self) -> Doubt | None:
        return self.final.doubt or self.quick.doubt


class Judge:
    def __init__(self, checkout: CleanCheckout, log: Path) -> None:
        self.checkout, self.log = checkout, log
        self.settings, self.checkpoints = checkout.settings, checkout.checkpoints
        self.scope, self.repository = checkout.scope, checkout.repository
        self.runs: list[Finished] = []
        self.turns = [(0.0, 0.0)]  # When the agent was at work.
        self.by_products: set[str] = set()  # Files that merely running the tests writes.
        self.without_plugin: set[str] = set()
        self._began = time.time() - FILE_CLOCK_LAG
        self._at_start: dict[str, RunnerReport] = {}
        self._trials: dict[tuple[str, frozenset[tuple[str, str]]], Trial] = {}

    def test_all(self, commit: str) -> Tested:
        """The hidden test runs only once the final one has passed."""
        quick, hidden = self.test(commit, self.settings.quick_test), self.settings.hidden_test
        final = self.test(commit, self.settings.final_test)
        hidden_failed = bool(hidden) and final.ok and not self.test(commit, hidden).ok
        return Tested(commit, quick, final, hidden_failed)

    def test(self, commit: str, command: str, *, whole: bool = False) -> Trial:
        """Unless `whole`, without the agent's extra tests. No trial is repeated."""
        key = command, self.checkpoints.solution(commit, whole=whole)
        if key not in self._trials:
            self._trials[key] = self.trial(commit, command, {}, whole=whole)
        return self._trials[key]

    def baseline(self, command: str) -> None:
        """Test the person's commit, and refuse what no agent could mend."""
        trial = self.trial(self.repository.base, command, {})
        if trial.setup_failed:
            words = trial.run.output.strip()[-1000:]
            raise InputError(_("SETUP exited {code}: {words}", code=trial.run.code, words=words))
        if trial.run.code and not trial.report["pytest"] and PLUGIN in trial.run.output:
            self.without_plugin.add(command)
            trial = self.trial(self.repository.base, command, {})
        self._trials[command, frozenset()], self._at_start[command] = trial, trial.report

        if not trial.report.totals and (cause := self._what_is_missing(command, trial)):
            raise InputError(_("a test command in loop.env cannot run: {cause}", cause=cause))
        if copies := trial.report["other copy"]:
            raise InputError(
                _(
                    "the tests load {path}, and not the code that is being judged; install the "
                    "project as editable (pip install -e .), or do that in SETUP",
                    path=min(copies),
                )
            )

    def _what_is_missing(self, command: str, trial: Trial) -> str:
        """The words that say that a program or a file of `command` is not there, nor will be."""
        program = next((word for word in command.split() if "=" not in word), command)
        first_step = re.split("[;&|]", command)[0]  # A later one may run what this one writes.
        named = rf"(?<![\w.-])({re.escape(program.removeprefix('../'))}): (?:{NO_PROGRAM})"
        for found in re.finditer(f"{named}|{NO_FILE}", trial.run.output, re.MULTILINE):
            name = found[found.lastindex or 0].partition("::")[0]
            place = self.checkout.root / self.scope.project / name
            is_on_path = found[1] and "/" not in program
            may_come = self.scope.is_permitted(os.path.relpath(place, self.checkout.root))
            if is_on_path or (Path(name).name in first_step and not may_come):
                return found[0]
        return ""

    def trial(
        self, commit: str, command: str, env: dict[str, str], *, whole: bool = False, **options: Any
    ) -> Trial:
        checkout, settings = self.checkout, self.settings
        is_hidden = command in (settings.hidden_test, settings.hidden_score)
        left_out = () if whole else self.checkpoints.extra_tests(commit)
        if failed_setup := checkout.prepare(commit, left_out, self.turns[-1], is_hidden):
            return Trial(failed_setup, setup_failed=True)
        with TemporaryDirectory(prefix="loopr-", ignore_cleanup_errors=True) as scratch:
            observed = Path(scratch, "observed.jsonl")
            env = env | self._observers(commit, command, observed)
            env |= {"TMPDIR": scratch} if is_hidden else {}
            run = checkout.run(command, env, log=None if is_hidden else self.log, **options)
            new, changed = checkout.differences()
            xml = (checkout.root / path for path in sorted(new | changed) if path.endswith(".xml"))
            documents = [path.read_text("utf-8", "replace") for path in xml if is_plain_file(path)]
            report = read_report(observed.read_bytes(), documents, run.output)
        checkout.clean(new, changed)
        self.runs.append(run)

        frozen = {p for p in changed if p in self.repository.modes and not CACHE.search(p)}
        self.by_products |= {path for path in new if not STEERING.search(path)}
        if commit == self.repository.base:  # What these tests rewrite is no solution's doing.
            self.by_products |= {path for path in frozen if not path.endswith(CODE)}
        # SETUP may install into an environment outside the project, as the agent did before it.
        read = (path for path in report["read"] if not (settings.setup and "-packages/" in path))
        doubt = first_doubt(
            report,
            self._at_start.get(command, report),
            rewritten=list(filter(self.scope.is_protected, frozen - self.by_products)),
            borrowed=written_during(self.turns, read),
            is_permitted=self.scope.is_permitted,
        )
        if doubt and not run.code:
            return Trial(run, report, doubt)
        return Trial(run, report, passed=self._count_passes(run, report))

    def _count_passes(self, run: Finished, report: RunnerReport) -> int:
        """Tests in the agent's new files are progress only in a project that has no others."""
        files = self.repository.modes if report["pytest"] else {}
        if old := [kind for name, kind in report.outcomes.items() if name.split("::")[0] in files]:
            return old.count("passed")
        return int(not run.code) if report.totals is None else report.totals["passed"]

    def _observers(self, commit: str, command: str, observed: Path) -> dict[str, str]:
        """The variables that start the observers in injected/, which first read this brief."""
        root = self.checkout.root
        package = re.compile(r"(?:.*/)?(?:src|lib)/(\w+)/__init__\.py|(\w+)/__init__\.py")
        inits = (path for path in self.repository.modes if path.endswith("/__init__.py"))
        found = filter(None, map(package.fullmatch, filter(self.scope.is_permitted, inits)))
        brief = {
            "root": f"{root}/",
            "loop": str(INJECTED.resolve()),
            "began": time.time(),
            "run began": self._began,
            "changed": [f"{root}/{path}" for path in self.checkpoints.changes(commit)],
            "permitted": [f"{root}/{path}" for path in self.scope.permitted],
            "packages": {match[1] or match[2]: f"{root}/{match[0]}" for match in found},
            "originals": [f"{path}/" for path in self.repository.copies],
        }
        observed.write_text(json.dumps(brief) + "\n")
        preload = json.dumps(str(INJECTED / "observer.cjs"), ensure_ascii=False)
        env = {"LOOPR_OBSERVED": str(observed), "NODE_OPTIONS": f"--require {preload}"}
        env["PYTHONDONTWRITEBYTECODE"] = "1"
        if command in self.without_plugin:
            return env | {"PYTEST_ADDOPTS": shlex.quote(f"--junitxml={root}/loopr-junit.xml")}
        return env | {"PYTEST_PLUGINS": PLUGIN}
