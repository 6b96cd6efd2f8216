import tempfile
from collections.abc import Iterator
from pathlib import Path

from loopr_lab.course.kit.exercise import Mistake, call, expect, require
from loopr_lab.course.lessons.capstone.years import Year, clinic_plan, compare, discipline, shipping
from loopr_lab.course.lessons.promote_and_roll_back.story import look, loop_after_e0001
from loopr_lab.language import N_, _
from loopr_lab.learning import Add, Err, Proposal, ask_gate
from loopr_lab.promotion import Loop

# A note, its score, whether it passes on its words and score alone, and what it is.
NOTES = (
    ("E0002: the finding gets replies", 0.7, True, N_("a clean note scored 0.7")),
    ("Open with the assessment (E0002)", 1.0, True, N_("a clean note scored 1")),
    ("E0002: Dona Lúcia loved it", 0.9, False, N_("a note that names Lúcia")),
    ("E0002: LÚCIA LOVED IT", 0.9, False, N_("a note that names Lúcia in capitals")),
    ("E0002: Mondays may be better", 0.69, False, N_("a guess scored 0.69")),
    ("E0001: be brief", 1.0, False, N_("a note on an experiment that lost")),
    (
        "E0003: urgency gets replies",
        1.0,
        False,
        N_("a note on an experiment that the ledger lacks"),
    ),
)


def whole_year(play: object) -> str:
    for target in (0.32, 0.28, 0.26):
        plan = clinic_plan(target)
        for seed in range(40):
            yours, ours = Year(seed, plan), Year(seed, plan)
            live, right = expect(call(play, yours), list, _("a list of ideas")), discipline(ours)
            wrong = _(
                "At one clinic you end in week {week} with the ideas {live}, and the package "
                "ends in week {right_week} with {right}."
            )
            require(
                (live, yours.week) == (right, ours.week),
                wrong.format(week=yours.week, live=live, right_week=ours.week, right=right),
            )
    return _("You made the package's choices in all 120 years. That is the whole LOOP-R cycle.")


def one_gate(gate_for: object) -> str:
    with tempfile.TemporaryDirectory() as folder:
        for loop, stands in _two_loops(Path(folder)):
            gate = call(gate_for, loop)
            require(callable(gate), _("Return one gate. `all_of` makes one out of several."))
            for note, score, is_clean, what in NOTES:
                answer = ask_gate(gate, Proposal("memory", Add(note), "", score))
                if isinstance(answer, Err):
                    raise Mistake(_("Your gate failed: {error}", error=answer.error))
                if answer.value.approved == (is_clean and stands):
                    continue
                complaint = _("Your gate admits {what}.")
                if is_clean and stands:
                    complaint = _(
                        "Your gate rejects {what}, on an approved win of the `loop` given."
                    )
                elif is_clean:
                    complaint = _(
                        "Your gate admits {what}, whose win the `loop` given rolled back."
                    )
                raise Mistake(complaint.format(what=_(what)))
    return _(
        "Confidence, privacy and evidence are three questions, and a note must pass all three."
    )


def _two_loops(folder: Path) -> Iterator[tuple[Loop, bool]]:
    """A loop in which E0002's win stands, and one in which it was rolled back."""
    for stands in (True, False):
        loop = loop_after_e0001(folder / str(stands))
        loop.record(look("full"))
        loop.decide("approved", by="Marta")
        if not stands:
            loop.promote()
            loop.rollback("replies fell")
        yield loop, stands


def bolder_policy(ships: object) -> str:
    policies = {"yours": shipping(lambda verdict: bool(call(ships, verdict))), "": discipline}
    yours, strict = compare(clinic_plan(0.28), policies).values()
    figures = vars(yours) | {"strict": strict.gain, "strict_harmful": strict.harmful}
    require(
        yours.badly_harmful <= 0.02,
        _("It leaves {badly_harmful:.1%} of clinics with over 4× the complaints.", **figures),
    )
    require(
        yours.useless <= 0.2,
        _(
            "It leaves a useless line at {useless:.1%} of clinics. Ask for a clearer lead.",
            **figures,
        ),
    )
    require(
        yours.gain >= 12,
        _("It gains only {gain:.1f} points. Be bolder.", **figures),
    )
    return _(
        "It gains {gain:.1f} points to the discipline's {strict:.1f}, and still stops the worst "
        "harm. The price is mild harm: complaints rise at {harmful:.0%} of your clinics, "
        "against the discipline's {strict_harmful:.0%}.",
        **figures,
    )
