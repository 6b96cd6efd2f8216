"""The score's noise, a night of the greedy rule, and what the loop keeps in its place."""

from collections.abc import Sequence
from statistics import fmean, stdev

from loopr_lab.course.kit.chart import BLUE, FAINT, GREEN, GREY, RED, Chart, canvas, percent
from loopr_lab.course.lessons.keep_or_discard.story import Tuning, scorer
from loopr_lab.course.lessons.keep_or_discard.trials import keep_rate, looks_better, loop_rule
from loopr_lab.language import N_, _, localized, ngettext
from loopr_lab.longrun import CycleOutcome, Run

ERROR = N_("error, in minutes")
REPEATS = 200
GAINS = (0, 1, 2, 3, 4)
REASONS = {
    "gain": N_("kept"),
    "no_gain": N_("no gain"),
    "within_noise": N_("within the noise"),
    "hidden_worse": N_("held-out score worse"),
}


def remeasured(version: Tuning) -> list[float]:
    measure = scorer(seed=0)
    return [measure(version) for _repeat in range(REPEATS)]


def plot_scores(version: Tuning, record: float | None = None) -> Chart:
    scores = remeasured(version)
    facts = {"n": REPEATS, "mean": fmean(scores), "sd": stdev(scores), "record": record}
    title = _("Measured {n} times, the same program never settles on one score", **facts)
    if record:
        title = _("The winner scored {record:.2f} once, and now averages {mean:.2f}", **facts)
    figure, (axes,) = canvas(title, height=2.5)
    axes.hist(scores, 24, color=FAINT, edgecolor=GREY)
    axes.axvline(fmean(scores), color=BLUE, linestyle="--", label=_("mean score"))
    if record:
        axes.axvline(record, color=RED, linewidth=2, label=_("the score that won"))
    axes.set(xlabel=_(ERROR), ylabel=_("measurements"))
    axes.legend(frameon=False)
    alt = _("{n} scores, with mean {mean:.2f} and standard deviation {sd:.2f}.", **facts)
    return Chart(figure, alt)


def plot_night(versions: Sequence[Tuning], scores: Sequence[float], kept: Sequence[int]) -> Chart:
    """Version 0 is the start, and `kept` has the numbers of the ideas that were kept."""
    steps = [0, *kept]
    seen = [scores[n] for n in steps]
    truth = [fmean(remeasured(versions[n])) for n in steps]
    title = _(
        "Best so far: {first:.2f} → {last:.2f}. True score: {before:.2f} → {after:.2f}",
        first=seen[0],
        last=seen[-1],
        before=truth[0],
        after=truth[-1],
    )
    figure, (axes,) = canvas(title, height=3.4)
    axes.plot(scores, ".", color=GREY, label=_("one measurement"))
    ends = [*steps, len(scores) - 1]
    axes.step(ends, [*seen, seen[-1]], where="post", color=BLUE, label=_("best so far"))
    axes.plot(steps[1:], seen[1:], "o", color=BLUE, label=_("kept"))
    axes.step(ends, [*truth, truth[-1]], "--", where="post", color=RED, label=_("true score"))
    axes.set(xlabel=_("idea"), ylabel=_(ERROR))
    figure.legend(frameon=False, loc="outside lower center", ncols=4)
    alt = _("Ideas kept: {kept} of {ideas}.", kept=len(kept), ideas=len(scores) - 1)
    return Chart(figure, f"{title}. {alt}")


def plot_keep_rates() -> Chart:
    greedy, ours = ([keep_rate(rule, gain) for gain in GAINS] for rule in (looks_better, loop_rule))
    title = _("The loop's rule keeps clear gains, and hardly any change that does nothing")
    figure, (axes,) = canvas(title, height=3.2)
    axes.plot(GAINS, greedy, "s--", color=GREY, label=_("keep whatever looks better"))
    axes.plot(GAINS, ours, "o-", color=BLUE, label=_("the loop's rule"))
    axes.set(xlabel=_("true gain, in standard deviations"), xticks=GAINS, ylabel=_("changes kept"))
    axes.yaxis.set_major_formatter(percent)
    axes.legend(frameon=False, loc="lower right")
    alt = _(
        "Kept, for true gains from 0 to 4. Whatever looks better: {greedy}. The loop: {ours}.",
        greedy=", ".join(f"{share:.0%}" for share in greedy),
        ours=", ".join(f"{share:.0%}" for share in ours),
    )
    return Chart(figure, alt)


def plot_attempts(run: Run) -> Chart:
    """One row a cycle: every measurement of its idea, beside the score that it had to beat."""
    cycles = [cycle for cycle in run.cycles if cycle.scores]
    kept = sum(cycle.outcome is CycleOutcome.KEPT for cycle in cycles)
    title = ngettext(
        "The loop kept {kept} of {n} idea",
        "The loop kept {kept} of {n} ideas",
        len(cycles),
        kept=kept,
    )
    figure, (axes,) = canvas(title, height=1.6 + 0.36 * len(cycles))
    names = [f"{cycle.idea}: {_(REASONS[cycle.reason])}" for cycle in cycles]
    for row, cycle in enumerate(cycles):
        style, colour = ("o", GREEN) if cycle.outcome is CycleOutcome.KEPT else ("x", GREY)
        axes.plot(cycle.scores, [row] * len(cycle.scores), style, color=colour)
    to_beat = [cycle.best_score or 0 for cycle in cycles]
    axes.plot(to_beat, range(len(cycles)), "|", ms=18, mew=2, color=BLUE, label=_("score to beat"))
    axes.set(xlabel=_(ERROR), ylim=(len(cycles) - 0.5, -0.5))
    axes.set_yticks(range(len(cycles)), names, parse_math=False)
    figure.legend(frameon=False, loc="outside upper right")
    means = (localized(cycle.score, ".2f") for cycle in cycles)
    return Chart(figure, " ".join(f"{n} ({mean})." for n, mean in zip(names, means, strict=True)))
