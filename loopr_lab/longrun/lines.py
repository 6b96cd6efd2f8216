"""What the loop says. In Portuguese, these include all the lines that the source lesson prints."""

from collections.abc import Iterator
from math import inf

from loopr_lab.language import _, ngettext
from loopr_lab.longrun.agent_output import AgentTurn, Spending
from loopr_lab.longrun.clone import AgentChanges
from loopr_lab.longrun.journal import listing
from loopr_lab.longrun.judge import Tested
from loopr_lab.longrun.result import Cycle, CycleOutcome, Ending
from loopr_lab.longrun.settings import Settings


def at_start(settings: Settings, passed: int, *, has_plugin: bool) -> Iterator[str]:
    yield _(
        "start: quick={passed} passed · agent={agent} · cap {cycles}x{minutes}min · mem {memory}",
        passed=passed,
        agent=_("AGENT_CMD") if settings.agent_command else settings.agent,
        cycles=settings.max_cycles,
        minutes=f"{settings.minutes:g}",
        memory=settings.memory,
    )
    if not has_plugin:
        yield _(
            "the pytest plugin needs Python 3.8, pytest 7 and the loop's PYTHONPATH; "
            "without it, only pytest's JUnit report is checked"
        )


def after_turn(turn: AgentTurn, settings: Settings) -> Iterator[str]:
    yield _("agent exited rc={code} in {seconds:.0f}s", **vars(turn.work))
    if turn.work.cap == "time":
        yield _("the agent hit the time cap and was stopped")
    if turn.work.cap == "memory":
        yield _("the agent hit the memory cap and was stopped")
    if turn.denied:
        yield _("the agent had no permission for: {what}", what=listing(turn.denied))
    if turn.usage.tokens is None and settings.max_tokens < inf:
        yield _("the agent reported no tokens, so MAX_TOKENS cannot count this cycle")
    if turn.usage.cost is None and settings.max_cost < inf:
        yield _("the agent reported no cost, so MAX_COST cannot count this cycle")


def after_tests(changes: AgentChanges, tested: Tested, best: int) -> Iterator[str]:
    caps = (tested.quick.run.cap, tested.final.run.cap)
    if changes.protected:
        yield _("agent touched a protected file → reverted, cycle failed")
    if changes.outside:
        yield _("changes outside PERMITTED → reverted: {paths}", paths=listing(changes.outside))
    if changes.accepted or not changes.protected:
        yield _("quick={n} passed (best before: {best})", n=tested.quick.passed, best=best)
    if "time" in caps:
        yield _("the tests hit the time cap and were stopped")
    if "memory" in caps:
        yield _("the tests hit the memory cap and were stopped")
    if tested.quick.setup_failed:
        yield _("SETUP failed with the changed dependencies")
    if tested.doubt:
        yield _("the tests exited 0, which does not count: {doubt}", doubt=tested.doubt)
    if tested.hidden_failed:
        yield _("the hidden test failed")


def failure(changes: AgentChanges, tested: Tested) -> str:
    if changes.reverted:  # The Portuguese words stay in both languages: people search for them.
        return _("reverted (revertido pelo loop): {paths}", paths=listing(changes.reverted))
    doubt = tested.doubt or ""
    return _("no progress (quick={n} passed) {doubt}", n=tested.quick.passed, doubt=doubt)


def last(ending: Ending, cycles: list[Cycle], usage: Spending, passed: int, stalled: int) -> str:
    keeps = [cycle for cycle in cycles if cycle.outcome == CycleOutcome.KEPT]
    match ending:
        case Ending.DONE:
            return _(
                "DONE in cycle {number}: final test passed ({passed} passed)",
                number=len(cycles),
                passed=passed,
            )
        case Ending.IMPROVED:
            return ngettext(
                "DONE: {n} change kept, score {start:.6g} → {end:.6g}",
                "DONE: {n} changes kept, score {start:.6g} → {end:.6g}",
                len(keeps),
                start=keeps[0].best_score,
                end=keeps[-1].score,
            )
        case Ending.TOKEN_CAP:
            return _("STOPPED: reached MAX_TOKENS, with {used:,} tokens", used=usage.tokens)
        case Ending.COST_CAP:
            return _("STOPPED: reached MAX_COST, with {used:.2f} dollars", used=usage.cost)
        case Ending.STAGNATION:
            return ngettext(
                "STOPPED: {n} cycle without measurable progress — see failures.md",
                "STOPPED: {n} cycles without measurable progress — see failures.md",
                stalled,
            )
    if cycles[-1].outcome == CycleOutcome.DISCARDED:
        return _("STOPPED: reached the cap on cycles without keeping a change")
    return ngettext(
        "STOPPED: reached the cap of {n} cycle without passing the final test",
        "STOPPED: reached the cap of {n} cycles without passing the final test",
        len(cycles),
    )
