"""The clinic's simulated tests as figures, and the awkward tests that a learner's rule meets."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from statistics import mean, pstdev
from typing import NamedTuple

from loopr_lab.course.kit.chart import BLUE, GREY, RED, Chart, canvas
from loopr_lab.course.kit.markup import Shown, table
from loopr_lab.errors import InputError
from loopr_lab.language import _, localized
from loopr_lab.verdict import Guardrail, Rules, Verdict, judge_counts


class Arm(NamedTuple):
    rows: int
    replies: int
    complaints: int


def judge_arms(a: Arm, b: Arm, min_n: int, tolerance: float) -> Verdict:
    """The package's verdict, from the arguments that the learner's rule takes."""
    counts = {
        "resposta": ((a.replies, a.rows), (b.replies, b.rows)),
        "reclamou": ((a.complaints, a.rows), (b.complaints, b.rows)),
    }
    return judge_counts(counts, Rules("resposta", min_n, [Guardrail("reclamou", tolerance)]))


def try_awkward_tests(rule: Callable[[Arm, Arm, int, float], str]) -> Shown:
    """`rule` beside the package, with a minimum N of 200 and a tolerance of 0.01."""
    tests = {
        _("1. Nobody replies"): (Arm(400, 0, 0), Arm(400, 0, 0)),
        _("2. B has 7 complaints in 400, and A has 3"): (Arm(400, 80, 3), Arm(400, 120, 7)),
        _("3. B has 250 rows, and A has 400"): (Arm(400, 80, 2), Arm(250, 80, 1)),
    }

    def answer(judge: Callable[..., object], a: Arm, b: Arm) -> str:
        try:
            return f"`{judge(a, b, 200, 0.01)}`"
        except InputError:
            return _("refuses to judge")
        except Exception as error:
            return _("crashes with `{error}`", error=type(error).__name__)

    rows = [
        (test, answer(rule, *arms), answer(lambda *given: judge_arms(*given).outcome, *arms))
        for test, arms in tests.items()
    ]
    return as_table([_("The test"), _("Your rule"), _("The package")], rows)


def as_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Shown:
    """A table in which every float is a percentage."""

    def texts(column: Sequence[object]) -> list[str]:
        is_small = any(isinstance(cell, float) and 0 < cell < 0.02 for cell in column)
        specs = {float: ".2%" if is_small else ".1%", int: ",", str: ""}
        return [localized(cell, specs.get(type(cell), specs[float])) for cell in column]

    cells = list(zip(*map(texts, zip(*rows, strict=True)), strict=True))
    return Shown(table(header, cells), "\n".join(map(" | ".join, [header, *cells])))


def plot_assignment(by_hand: Sequence[int], shuffled: Sequence[int]) -> Chart:
    """B's lead in tests of equal prompts, with the arms chosen in two ways."""
    title = _("The prompts are equal, yet choosing the arms by hand puts B ahead")
    figure, (axes,) = canvas(title, height=2.5)
    bins = range(min(*by_hand, *shuffled), max(*by_hand, *shuffled) + 3, 2)
    axes.hist(shuffled, bins, color=GREY, label=_("shuffled"))
    axes.hist(by_hand, bins, histtype="step", color=RED, hatch="////", label=_("chosen by hand"))
    axes.set(xlabel=_("B's replies minus A's"), ylabel=_("tests"))
    axes.margins(y=0.3)
    axes.legend(frameon=False, ncols=2, loc="upper center")
    alt = _(
        "B's average lead is {by_hand:z.0f} replies by hand, and {shuffled:z.0f} when shuffled.",
        by_hand=mean(by_hand),
        shuffled=mean(shuffled),
    )
    return Chart(figure, alt)


def plot_chance(leads: Sequence[int], observed: int) -> Chart:
    """B's lead in replies in many tests of equal arms, beside the lead that was really seen."""
    title = _(
        "Equal prompts end {gap} or more replies apart in {reached} of {tests:,} tests",
        gap=abs(observed),
        reached=sum(abs(lead) >= abs(observed) for lead in leads),
        tests=len(leads),
    )
    figure, (axes,) = canvas(title, height=2.4)
    tests = Counter(leads)
    axes.bar(list(tests), list(tests.values()), color=GREY)
    axes.axvline(observed, color=BLUE, linewidth=2)
    ours = _("our test: {lead:+}", lead=observed)
    axes.text(
        observed, 0.85, f"{ours} ", ha="right", color=BLUE, transform=axes.get_xaxis_transform()
    )
    axes.set(xlabel=_("B's replies minus A's"), ylabel=_("tests"))
    alt = _("The leads gather around zero, typically {gap:.1f} replies away.", gap=pstdev(leads))
    return Chart(figure, alt)
