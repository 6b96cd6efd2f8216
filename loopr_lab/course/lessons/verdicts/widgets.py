"""The what-if explorer: move the counts and the rules, and watch the verdict."""

from loopr_lab.course.kit.chart import Chart, canvas
from loopr_lab.course.kit.explorer import Explorer
from loopr_lab.course.kit.markup import callout
from loopr_lab.course.kit.sliders import Slider
from loopr_lab.course.lessons.verdicts.figures import draw_change, draw_guardrail
from loopr_lab.course.lessons.verdicts.story import Arm, judge_arms
from loopr_lab.language import _
from loopr_lab.verdict import Outcome

MARGINS = {"left": 0.24, "right": 0.98, "top": 0.86, "bottom": 0.2, "hspace": 0.6}


def what_if() -> Explorer:
    """It starts at the counts and rules of experiment E0001."""
    return Explorer(
        _draw,
        n=Slider(_("Rows in each arm"), 300, 150, 600, 10),
        min_n=Slider(_("Minimum N"), 166, 50, 600),
        replies_a=Slider(_("Replies in A"), 58, 0, 150),
        replies_b=Slider(_("Replies in B"), 89, 0, 150),
        harm_a=Slider(_("Complaints in A"), 1, 0, 20),
        harm_b=Slider(_("Complaints in B"), 6, 0, 20),
        tolerance=Slider(_("Tolerance"), 0.0, 0.0, 0.05, 0.001, ".3f"),
    )


def _draw(
    n: int, min_n: int, replies_a: int, replies_b: int, harm_a: int, harm_b: int, tolerance: float
) -> tuple[str, Chart]:
    verdict = judge_arms(Arm(n, replies_a, harm_a), Arm(n, replies_b, harm_b), min_n, tolerance)
    answers = {
        _("enough rows"): verdict.outcome is not Outcome.AMOSTRA_INSUFICIENTE,
        _("significant gain (z = {z:.2f})", z=verdict.z): verdict.significant,
        _("complaints within tolerance"): verdict.guards[0].passed,
    }
    marks = " · ".join(f"{'✓' if yes else '✗'} {question}" for question, yes in answers.items())
    title = _("These numbers give {outcome}", outcome=verdict.outcome)
    figure, (gain, harm) = canvas(title, rows=2, height=2.3, margins=MARGINS)
    draw_change(gain, "resposta", verdict.effect, False, 0, verdict.significant)
    draw_guardrail(harm, verdict.guards[0])
    harm.set_xlabel(_("B minus A, with its 95% interval; hatched is past the tolerance"))
    summary = callout("good" if all(answers.values()) else "warn", verdict.outcome, marks)
    return summary, Chart(figure, f"{title}: {marks}.")
