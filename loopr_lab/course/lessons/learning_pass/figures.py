"""The learning pass's three buckets, as a figure and under two sliders."""

from collections.abc import Sequence
from textwrap import shorten

from matplotlib.axes import Axes

from loopr_lab.course.kit.chart import FAINT, GREEN, GREY, RED, Chart, canvas
from loopr_lab.course.kit.explorer import Explorer
from loopr_lab.course.kit.sliders import Slider
from loopr_lab.course.lessons.learning_pass.story import review_with
from loopr_lab.course.lessons.memory_store.figures import text_of
from loopr_lab.language import N_, _, localized
from loopr_lab.learning import Proposal, Review
from loopr_lab.learning.entries import join

# Each bucket's colour, line style, the answers on the way to it, and its label.
BUCKETS = {
    "applied": (GREEN, "-", "✓✓", N_("applied: {n}\ngate yes, store yes")),
    "failed": (RED, "--", "✓✗", N_("failed: {n}\ngate yes, store no")),
    "rejected": (GREY, ":", "✗", N_("rejected: {n}\ngate no")),
}
MARGINS = {"left": 0.01, "right": 0.99, "top": 0.88, "bottom": 0.02}
GATE_X, STORE_X, BEND_X, BUCKET_X = 0.46, 0.58, 0.63, 0.73


def three_buckets(proposals: Sequence[Proposal]) -> Explorer:
    room_for_all = len(join([text_of(proposal.op) for proposal in proposals]))

    def draw(threshold: float, budget: int) -> Chart:
        return plot_buckets(proposals, review_with(proposals, threshold, budget))

    return Explorer(
        draw,
        threshold=Slider(_("Gate's threshold"), 0.7, 0.0, 1.0, 0.05, ".2f"),
        budget=Slider(_("Store's budget"), room_for_all // 2, 0, room_for_all),
    )


def plot_buckets(proposals: Sequence[Proposal], review: Review) -> Chart:
    """Each proposal's way past the gate and the store, into its bucket."""
    held = {
        "applied": review.applied,
        "failed": [each.proposal for each in review.failed],
        "rejected": [each.proposal for each in review.rejected],
    }
    figure, (axes,) = canvas(review.headline, height=1.9 + 0.2 * len(proposals), margins=MARGINS)
    last = len(proposals) - 1
    axes.set(xlim=(0, 1), ylim=(last + 1.9, -1.2))
    axes.set_axis_off()
    for x, name in [(GATE_X, _("gate")), (STORE_X, _("store"))]:
        axes.plot([x, x], [-0.4, last + 0.4], color=FAINT, linewidth=14, solid_capstyle="butt")
        axes.text(x, -0.6, name, ha="center", weight="bold")
    axes.text(0, -0.6, _("score and proposal"), weight="bold")
    scores = {}
    for place, (name, (colour, *_way, label)) in enumerate(BUCKETS.items()):
        y = place * (last + 1) / 2
        box = {"boxstyle": "round,pad=0.4", "facecolor": "white", "edgecolor": colour}
        axes.text(BUCKET_X, y, _(label, n=len(held[name])), va="center", fontsize=9, bbox=box)
        for row, proposal in enumerate(proposals):
            if proposal in held[name]:
                _draw_way(axes, row, proposal, name, y)
        scores[name] = " · ".join(localized(each.score, "g") for each in held[name]) or "–"
    alt = _(
        "The scores in each bucket. Applied: {applied}; failed: {failed}; rejected: {rejected}.",
        **scores,
    )
    return Chart(figure, alt)


def _draw_way(axes: Axes, row: int, proposal: Proposal, bucket: str, bucket_y: float) -> None:
    colour, style, answers, _label = BUCKETS[bucket]
    label = f"{localized(proposal.score, '.2f')} {text_of(proposal.op)}"
    axes.text(
        0, row, shorten(label, 44, placeholder="…"), va="center", fontsize=9, parse_math=False
    )
    # What the gate rejects never reaches the store, so it passes underneath.
    bends = (GATE_X + 0.02, STORE_X - 0.03) if bucket == "rejected" else (BEND_X, BUCKET_X - 0.03)
    xs, ys = [GATE_X - 0.04, *bends, BUCKET_X - 0.01], [row, row, bucket_y, bucket_y]
    axes.plot(xs, ys, color=colour, linestyle=style, linewidth=1.5)
    disc = {"boxstyle": "circle,pad=0.1", "facecolor": "white", "edgecolor": "none"}
    for x, answer in zip((GATE_X, STORE_X), answers, strict=False):
        axes.text(x, row, answer, ha="center", va="center", color=colour, bbox=disc)
