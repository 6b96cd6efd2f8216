"""The what-if explorer: move the counts and the rules, and watch the verdict."""

from loopr_lab.course.kit.chart import Chart, canvas
from loopr_lab.course.kit.explorer import Explorer, slider
from loopr_lab.course.kit.markup import Tone, callout, prose
from loopr_lab.course.lessons.verdicts.figures import amount, draw_change, draw_guardrail
from loopr_lab.verdict import Guardrail, Outcome, Rules, Verdict, judge_counts
from loopr_lab.verdict.stats import Z_95

TONES: dict[Outcome, Tone] = {
    Outcome.B_GANHOU: "good",
    Outcome.A_SEGUE: "bad",
    Outcome.AMOSTRA_INSUFICIENTE: "warn",
}
MARGINS = {"left": 0.12, "right": 0.98, "top": 0.86, "bottom": 0.2, "hspace": 0.6}


def what_if() -> Explorer:
    """It starts at the counts and rules of experiment E0001."""
    return Explorer(
        _draw,
        n=slider("Rows in each arm", 300, 150, 600, 10),
        min_n=slider("Minimum N", 166, 50, 600),
        replies_a=slider("Replies in A", 58, 0, 150),
        replies_b=slider("Replies in B", 89, 0, 150),
        complaints_a=slider("Complaints in A", 1, 0, 20),
        complaints_b=slider("Complaints in B", 6, 0, 20),
        tolerance=slider("Tolerance", 0.0, 0.0, 0.05, 0.001, ".3f"),
    )


def _draw(
    n: int,
    min_n: int,
    replies_a: int,
    replies_b: int,
    complaints_a: int,
    complaints_b: int,
    tolerance: float,
) -> tuple[str, Chart]:
    counts = {
        "replies": ((replies_a, n), (replies_b, n)),
        "complaints": ((complaints_a, n), (complaints_b, n)),
    }
    verdict = judge_counts(counts, Rules("replies", min_n, [Guardrail("complaints", tolerance)]))
    return _three_questions(verdict), _chart(verdict)


def _three_questions(verdict: Verdict) -> str:
    answers = {
        "enough rows": verdict.outcome is not Outcome.AMOSTRA_INSUFICIENTE,
        f"significant gain (z = {verdict.z:.2f})": verdict.z > Z_95,
        "guardrail within tolerance": verdict.guards[0].passed,
    }
    marks = (f"&emsp;{'✓' if yes else '✗'} {prose(question)}" for question, yes in answers.items())
    return callout(TONES[verdict.outcome], verdict.outcome, html="".join(marks))


def _chart(verdict: Verdict) -> Chart:
    title = f"These numbers give {verdict.outcome}"
    figure, (gain, harm) = canvas(title, rows=2, height=2.3, margins=MARGINS)
    draw_change(gain, "replies", verdict.metric, 0, verdict.z > Z_95)
    guardrail = draw_guardrail(harm, verdict.guards[0])
    harm.set_xlabel("B minus A in points, with its 95% interval; hatched is past the tolerance")
    replies = amount(verdict.metric, verdict.metric.delta)
    return Chart(figure, f"{title}: replies {replies}; {guardrail}.")
