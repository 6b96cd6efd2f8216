"""What a test run showed: from the pytest plugin, else JUnit XML, else the runner's totals."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from xml.etree import ElementTree

# A skip is "skipped" if the frozen test chose it, "dodged" if changed code did, else "marked".
SKIPS = ("skipped", "marked", "dodged")
COLOUR = re.compile(r"\x1b\[[0-9;]*m")
JUNIT = re.compile(r"<(testsuites?)[\s>].*</\1>", re.DOTALL)
KINDS = {"pass": "passed", "ok": "passed", "fail": "failed", "err": "failed", "not ok": "failed"}
# Each form gives a `kind`, and a count `n` or one line for each test.
SUMMARY = (  # cargo, jest, vitest, mocha, and pytest out of the plugin's reach
    r"^(?:test result: | *Tests:? +\d| +\d+ (?:pass|fail)ing"
    r"|=* ?[1-9]\d* (?:passed|failed|error).* in [\d.]+s).*",
    r"(?P<n>\d+) (?P<kind>pass|fail|err)",
)
GO = (r"=== RUN (?s:.*)", r"--- (?P<kind>PASS|FAIL): (?P<n>)")
NODE = (  # Also tape, and mocha's JSON
    r'^(?:[#ℹ] (?:pass|fail) +| +"(?:passes|failures)": )\d+',
    r"(?P<kind>pass|fail)\D+(?P<n>\d+)",
)
TAP = (r"(?i)^ *(?:not )?ok \d+(?!.*# (?:SKIP|TODO))", r"(?P<kind>not ok|ok)(?P<n>)")
# What a runner counts as a failed test, though no pass will take its place.
NOT_A_TEST = re.compile(
    r'(all|each)(\\?"|&\w+;|&#x22;) hook|Uncaught error outside test suite'  # mocha
    r'|^not ok \d+ - /|^✖ /|<testcase name="/'  # A whole file, under node --test
    r"|^ +operator: (fail|error)$",  # tape
    re.MULTILINE,
)
UNITTEST = re.compile(r"^Ran (\d+) tests? in .*\s+(?:OK|FAILED)(.*)", re.MULTILINE)


@dataclass
class RunnerReport:
    outcomes: dict[str, str] = field(default_factory=dict)  # By the test's name.
    totals: Counter[str] | None = None
    # The rest is what was observed inside the test process, as sets of names for each event.
    seen: dict[str, set[str]] = field(default_factory=dict)
    not_tests: int = 0  # The most failures that may be no test's.

    def __getitem__(self, event: str) -> set[str]:
        return self.seen.get(event, set())


def read_report(observed: bytes, xml_files: Iterable[str], output: str) -> RunnerReport:
    output = COLOUR.sub("", output)
    written = [text for text in xml_files if "<testcase" in text]
    report = RunnerReport(not_tests=len(NOT_A_TEST.findall("\n".join([output, *written]))))
    for line in observed.splitlines():
        with suppress(ValueError, TypeError):
            event, name = json.loads(line)
            report.seen.setdefault(event, set()).add(name)
            # A retry starts afresh. Otherwise a failure stands, whatever the test's teardown does.
            stands = report.outcomes.get(name) in ("failed", "dodged")
            if event == "started" or (event in ("passed", "failed", *SKIPS) and not stands):
                report.outcomes[name] = event
    if not report["pytest"]:
        for document in written or [found[0] for found in JUNIT.finditer(output)]:
            report.outcomes |= _junit(document, len(report.outcomes))
    has_names = report.outcomes or report["pytest"]
    report.totals = Counter(report.outcomes.values()) if has_names else _totals(output)
    # cargo opens and closes each test program.
    if len(re.findall(r"\nrunning \d+ test", output)) > output.count("\ntest result: "):
        report.seen["exited"] = {"cargo"}
    return report


def _junit(document: str, counted: int) -> dict[str, str]:
    outcomes: dict[str, str] = {}
    with suppress(ElementTree.ParseError):
        for case in ElementTree.fromstring(document).iter("testcase"):
            name = f"{case.get('classname', '')}::{case.get('name')}"
            name += f" [{counted + len(outcomes)}]" * (name in outcomes)
            tags = {child.tag for child in case}
            ran = "failed" if tags & {"failure", "error"} else "passed"
            outcomes[name] = "marked" if "skipped" in tags else ran
    return outcomes


def _totals(output: str) -> Counter[str] | None:
    """Of every runner that the command started."""
    totals: Counter[str] = Counter()
    for ran, details in UNITTEST.findall(output):  # It counts each failing subtest, and no passes.
        counts = Counter({word: int(n) for word, n in re.findall(r"(\w[\w ]*)=(\d+)", details)})
        tests = max(0, int(ran) - counts["skipped"] - counts["expected failures"])
        failed = min(tests, counts["failures"] + counts["errors"])
        totals.update(passed=tests - failed, failed=failed)
    has_totals = re.search(NODE[0], output, re.MULTILINE)  # These runners print TAP as well.
    for lines, counts_in_line in (SUMMARY, GO, NODE if has_totals else TAP):
        for line in re.findall(lines, output, re.MULTILINE):
            for found in re.finditer(counts_in_line, line):
                totals[KINDS[found["kind"].lower()]] += int(found["n"] or 1)
    return totals or None
