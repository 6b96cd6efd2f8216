"""Verdicts and loops for the tests of promotion and of the evidence gate."""

from loopr_lab.git import Git
from loopr_lab.promotion import Loop
from loopr_lab.verdict import Rules, judge_counts

RULES = {"metric": "resposta", "min_n": 200, "guards": ["reclamou:0.01", "optout:0.005"]}
CANDIDATE = "versoes/candidata-vB/executor.prompt.md"


def verdict(month=1, *, wins=True, n=300, replies=None, complaints=1, **rules):
    """A verdict on the first 20 days of a month of 2026, unless `rules` say otherwise."""
    window = {"start": f"2026-{month:02}-01", "end": f"2026-{month:02}-20"}
    rules = Rules(**{**RULES, **window, **rules})
    counts = dict.fromkeys(rules.columns, ((1, n), (1, n)))
    counts["reclamou"] = ((1, n), (complaints, n))
    counts[rules.metric.column] = ((n // 5, n), (replies or (n // 3 if wins else n // 5), n))
    return judge_counts(counts, rules)


def prompt(folder, text):
    path = folder / f"{text}.md"
    path.write_text(text)
    return path


def start(folder):
    return Loop.init(folder / "loop", v1=prompt(folder, "one"), candidate=prompt(folder, "two"))


def approve(loop, month=1):
    loop.record(verdict(month))
    loop.decide("approved", by="Ana")


def ship(loop, text, month):
    loop.candidate(prompt(loop.folder.parent, text))
    approve(loop, month)
    return loop.promote()


def commits(folder):
    return Git(folder)("log", "--reverse", "--format=%s").splitlines()


def snapshot(folder):
    """Every file's bytes and every link's target, `.git` included."""
    return {
        path: path.readlink() if path.is_symlink() else path.is_file() and path.read_bytes()
        for path in folder.rglob("*")
    }
