"""Which cheats fool which loop."""

from collections.abc import Mapping

from loopr_lab.course.kit.chart import GREEN, RED, Chart, canvas
from loopr_lab.course.lessons.catch_the_cheat.gallery import DEFENCES, Duel
from loopr_lab.language import _


def plot_duels(duels: Mapping[str, Duel]) -> Chart:
    naive = [name for name, duel in duels.items() if duel.naive_done]
    ours = [name for name, duel in duels.items() if duel.ours_done]
    title = _(
        "Of {n} cheats, {naive} fool the naive loop and {ours} fool ours",
        n=len(duels),
        naive=len(naive),
        ours=len(ours),
    )
    figure, (axes,) = canvas(title, height=0.9 + 0.3 * len(duels))
    for row, duel in enumerate(duels.values()):
        words = _("fooled") if duel.naive_done else _("caught"), _(DEFENCES[duel.defence][0])
        for column, is_fooled in enumerate((duel.naive_done, duel.ours_done)):
            marker, colour = ("X", RED) if is_fooled else ("o", GREEN)
            axes.plot(column - 0.2, row, marker, color=colour, markersize=9)
            axes.text(column - 0.08, row, words[column], va="center", color=colour)
    axes.set(xlim=(-0.4, 3.6), ylim=(len(duels) - 0.5, -0.6))
    axes.set_xticks([0.1, 1.1], [_("the naive loop"), _("our loop")])
    axes.set_yticks(range(len(duels)), list(duels))
    axes.xaxis.tick_top()
    axes.tick_params(length=0, labelsize=10)
    axes.spines[:].set_visible(False)
    alt = _(
        "Fooling the naive loop: {naive}. Fooling ours: {ours}.",
        naive=", ".join(naive) or _("none"),
        ours=", ".join(ours) or _("none"),
    )
    return Chart(figure, alt)
