"""What the fictional clinic's agent would like to remember, and a run to learn from."""

from collections.abc import Sequence
from pathlib import Path

from loopr_lab.course.lessons.headless_loop.practice import CHEATER, HONEST, Practice
from loopr_lab.course.lessons.memory_store.checks import store_with
from loopr_lab.language import _
from loopr_lab.learning import Add, Ok, Proposal, Review, review_and_learn, score_threshold_gate


def clinic_proposals() -> list[Proposal]:
    return [
        Proposal("memory", Add(_("Closed on Sundays")), "fact", 0.95),
        Proposal("memory", Add(_("Emojis may help")), "hunch", 0.4),
        Proposal("memory", Add(_("Never quote a price in a first message")), "fact", 0.85),
        Proposal("memory", Add(_("Mornings seem better")), "hunch", 0.55),
        Proposal("memory", Add(_("Bookings need 24 hours of notice")), "fact", 0.75),
        Proposal("memory", Add(_("Parking is free")), "fact", 0.65),
    ]


def review_with(proposals: Sequence[Proposal], threshold: float, budget: int) -> Review:
    """One pass into an empty store."""
    gate, store = score_threshold_gate(threshold), store_with([], budget)
    result = review_and_learn("day", proposer=lambda _day: Ok(proposals), gate=gate, memory=store)
    assert isinstance(result, Ok)
    return result.value


def practice_run(folder: Path, *, honest: bool) -> Path:
    """Run the loop on lesson 5's project, with its memory in `folder`. Gives the run folder."""
    practice = Practice(folder, MEMORY_DIR=folder / "memory", MAX_CYCLES=2)
    print(practice.run(HONEST if honest else CHEATER, show=False).lines[-1])
    return practice.run_folder
