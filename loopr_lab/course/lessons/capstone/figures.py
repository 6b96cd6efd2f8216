"""The truth about a season, and the policies over many years."""

from collections.abc import Mapping
from textwrap import fill

from loopr_lab.course.kit.chart import BLUE, FAINT, GREY, INK, ORANGE, Chart, canvas
from loopr_lab.course.kit.markup import callout, table
from loopr_lab.course.lessons.capstone.clinic import IDEAS
from loopr_lab.course.lessons.capstone.season import PlayedRound, Season
from loopr_lab.course.lessons.capstone.years import (
    CLINICS,
    Average,
    Year,
    discipline,
    whatever_leads,
)
from loopr_lab.language import _, localized


def plot_truth(season: Season) -> Chart:
    """What each test and holdback measured, beside the true effect."""
    truth, rounds = season.clinic.truth, season.rounds
    title = _(
        "Your prompt truly gets {replies:.0%} replies and {complaints:.0%} complaints",
        **truth(season.live)._asdict(),
    )
    figure, panels = canvas(title, panels=2, height=3.6)
    star = {"color": ORANGE, "markeredgecolor": INK, "markersize": 14, "zorder": 3}
    described = [f"{title}."]
    for row, played in enumerate(rounds):
        real = [
            100 * (b - a)
            for a, b in zip(truth(played.before), truth(played.candidate), strict=True)
        ]
        measured = (
            (_("test, with 95% interval"), played.experiment.latest, -0.22, BLUE, "o"),
            (_("holdback"), played.holdback, 0.22, GREY, "s"),
        )
        for label, entry, shift, colour, marker in measured:
            effects = [entry.verdict.effect, entry.verdict.guards[0].effect] if entry else []
            for axes, effect in zip(panels, effects, strict=False):
                if effect.interval is None or effect.estimate is None:
                    continue
                axes.hlines(
                    row + shift, 100 * effect.interval.low, 100 * effect.interval.high, colour
                )
                axes.plot(100 * effect.estimate, row + shift, marker, color=colour, label=label)
        for axes, change in zip(panels, real, strict=True):
            axes.plot(change, row, "*", label=_("truth"), **star)  # type: ignore[arg-type]
        described.append(
            _(
                "Round {n} measured {gain:+z.1f} points of replies; the truth is {replies:+z.0f}, "
                "and {complaints:+z.0f} of complaints.",
                n=row + 1,
                gain=100 * (played.experiment.latest.verdict.metric.delta or 0),
                replies=real[0],
                complaints=real[1],
            )
        )
    labels = _("change in replies, in points"), _("change in complaints, in points")
    for axes, label in zip(panels, labels, strict=True):
        axes.axvline(0, color=FAINT, zorder=0)
        axes.set(xlabel=label, ylim=(len(rounds) - 0.4, -0.6), yticks=[])
    panels[0].set_yticks(range(len(rounds)), map(_what_changed, rounds))
    handles = dict(zip(*reversed(panels[0].get_legend_handles_labels()), strict=True))
    figure.legend(handles.values(), handles, loc="outside lower center", ncols=3, frameon=False)
    return Chart(figure, " ".join(described))


def _what_changed(played: PlayedRound) -> str:
    """Every line by which the candidate differed, which memory can make more than one."""
    changed = sorted({*played.before} ^ {*played.candidate})
    signs = {idea: "+" if idea in played.candidate else "−" for idea in changed}
    return "\n".join(fill(f"{sign} {_(IDEAS[idea])}", 30) for idea, sign in signs.items())


def reckoning(season: Season) -> str:
    """How the year ended for you and for each policy, and the truth about every idea."""
    clinic = season.clinic
    prompts = {
        _("You"): season.live,
        _("The discipline"): tuple(discipline(Year(clinic.seed, season.plan))),
        _("Whatever leads"): tuple(whatever_leads(Year(clinic.seed, season.plan))),
    }
    ends = [
        (who, *(localized(rate, ".0%") for rate in clinic.truth(live)))
        for who, live in prompts.items()
    ]
    ideas = [
        (
            _(text),
            *(f"{100 * change:+.0f}" for change in clinic.effects[idea]),
            *("✓" if idea in live else "" for live in prompts.values()),
        )
        for idea, text in IDEAS.items()
    ]
    key = _("Effects are in percentage points, and ✓ marks who has the idea in their prompt.")
    return (
        callout("good", _("The year is over."), _("It began at 20% replies and 1% complaints."))
        + table((_("Who decided"), _("True replies"), _("True complaints")), ends)
        + callout("info", _("What each idea truly does."), key)
        + table((_("Idea"), _("Replies"), _("Complaints"), *prompts), ideas)
    )


def plot_policies(averages: Mapping[str, Average]) -> Chart:
    """What each policy gains in a year, and how often it ends the year in the wrong."""
    boldest = max(averages, key=lambda name: averages[name].gain)
    title = _(
        "“{name}” gains more replies, and harms {share:.0%} of {n:,} clinics",
        name=boldest,
        share=averages[boldest].harmful,
        n=CLINICS,
    )
    figure, panels = canvas(title, panels=4, height=1.5 + 0.45 * len(averages))
    measures = {
        "gain": _("points of replies gained, on average"),
        "harmful": _("clinics left with more complaints"),
        "badly_harmful": _("clinics left with over 4× as many"),
        "useless": _("clinics left with a useless line"),
    }
    described = []
    for axes, (measure, label) in zip(panels, measures.items(), strict=True):
        values, is_gain = [getattr(each, measure) for each in averages.values()], measure == "gain"
        texts = [localized(value, "+.1f" if is_gain else ".1%") for value in values]
        bars = axes.barh(list(averages), values, 0.6, color=BLUE if is_gain else ORANGE)
        axes.bar_label(bars, texts, padding=3)
        axes.set(xlim=(0, 1.5 * max(*values, 1)), xticks=[])
        axes.set_xlabel(fill(label, 20), fontsize=9)
        axes.invert_yaxis()
        axes.tick_params(left=False, labelleft=is_gain)
        described.append(f"{label}: {' / '.join(texts)}")
    return Chart(figure, f"{' / '.join(averages)}: {'; '.join(described)}.")
