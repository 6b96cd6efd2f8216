"""What the fictional clinic's agent would like to remember, for the two lessons on memory."""

from loopr_lab.learning import (
    Add,
    FakeFs,
    MemoryStore,
    Ok,
    Proposal,
    Review,
    review_and_learn,
    score_threshold_gate,
)

SMALL_BUDGET = 200
NOTES = (
    "The clinic is closed on Sundays.",
    "Never quote a price in a first message.",
    "The clinic is also closed on Mondays.",
    "On public holidays the clinic is closed too.",
    "Bookings need 24 hours of notice.",
    "Stop writing to anyone who opts out.",
)
PROPOSALS = tuple(
    Proposal("memory", Add(content), rationale, score)
    for content, rationale, score in [
        ("Closed on Sundays", "observed", 0.95),
        ("Emojis may help", "hunch", 0.4),
        ("Never quote a price in a first message", "observed", 0.85),
        ("Mornings seem better", "hunch", 0.55),
        ("Bookings need 24 hours of notice", "observed", 0.75),
        ("Parking is free", "observed", 0.65),
    ]
)


def nearly_full_store() -> MemoryStore:
    """A small store with every note but the last, which does not fit."""
    store = MemoryStore(FakeFs(), "/agent", memory_char_limit=SMALL_BUDGET)
    for note in NOTES[:-1]:
        store.apply("memory", Add(note))
    return store


def review_with(threshold: float, budget: int) -> Review:
    """One pass over the proposals, into an empty store."""
    result = review_and_learn(
        "a day of follow-ups",
        proposer=lambda _: Ok(PROPOSALS),
        gate=score_threshold_gate(threshold),
        memory=MemoryStore(FakeFs(), "/agent", memory_char_limit=budget),
    )
    assert isinstance(result, Ok)
    return result.value
