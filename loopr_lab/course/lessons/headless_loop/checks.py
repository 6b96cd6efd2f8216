from loopr_lab.course.kit.exercise import Mistake, NotAttempted, call, expect, require
from loopr_lab.course.lessons.headless_loop.practice import ENGLISH_NAMES, UNEVEN, Practice
from loopr_lab.course.lessons.headless_loop.recorded_cycles import (
    PERMITTED,
    START,
    TEST,
    TEST_FILE,
    Files,
    RecordedCycle,
    recorded_cycles,
)
from loopr_lab.language import _
from loopr_lab.longrun import Ending

NARROW = {"QUICK_TEST": "python3 -m pytest -q -k empty", "MAX_CYCLES": 6}
ADJUSTABLE = ("QUICK_TEST", "STAGNATION", "MAX_CYCLES", "CYCLE_MINUTES", "MEM")


def write_cycle(answer: object) -> str:
    # An idle agent comes first, so that an unfinished function costs no run of the real loop.
    _compare(answer, RecordedCycle(START, {}, START, is_done=False))
    for case in (cases := recorded_cycles()):
        _compare(answer, case)
    return _("Your cycle and the real loop agree on all {n} turns of a random agent.", n=len(cases))


def _compare(answer: object, case: RecordedCycle) -> None:
    checkpoint, tested = dict(case.before), []

    def agent(files: Files) -> None:
        for path, text in case.edits.items():
            files.update({path: f"{text}\n"}) if text else files.pop(path, None)

    def run_tests(files: Files) -> int:
        tested.append(dict(files))
        is_passing = files.get(TEST_FILE) != TEST or "split" in files.get("words.py", "")
        return 0 if is_passing else 1 if "words.py" in files else 2

    match call(answer, checkpoint, agent, list(PERMITTED), run_tests):
        case [dict(after), bool(is_done)]:
            pass
        case _:
            raise Mistake(_("Return two things: the new checkpoint, and `True` or `False`."))
    require(checkpoint == case.before, _("The old checkpoint was changed. Work on a copy of it."))
    for path in sorted(after.keys() | case.after.keys()):
        if after.get(path) == case.after.get(path):
            continue
        if path not in PERMITTED:
            raise Mistake(_("`{path}` is not permitted, yet your cycle changed it.", path=path))
        if path not in case.after:
            raise Mistake(_("The agent may delete `{path}`, and your cycle kept it.", path=path))
        raise Mistake(_("The agent may write `{path}`, and your cycle lost that work.", path=path))
    require(tested[-1:] == [case.after], _("Run the tests on the new checkpoint itself."))
    require(is_done == case.is_done, _("The work is done only when `run_tests` returns 0."))


def see_progress(answer: object) -> str:
    given = expect(answer, dict, _("a dictionary of settings"))
    if not given:
        raise NotAttempted
    changes = {ENGLISH_NAMES.get(str(k).upper(), str(k).upper()): v for k, v in given.items()}
    for name, value in changes.items():
        require(
            name in ENGLISH_NAMES,
            _("`{name}` is not a setting. Spell it as in `loop.env`, above.", name=name),
        )
        require(
            name in ADJUSTABLE or value == Practice.base_settings.get(name),
            _("Leave `{name}` as it is. The task and its final test should not change.", name=name),
        )
    with Practice.throwaway({}, **NARROW | changes) as practice:
        run = practice.run(UNEVEN, show=False)
    require(
        run.ending is Ending.DONE,
        _(
            "The quick test saw {counts} passing, and then: `{last}`.",
            counts=", ".join(str(cycle.passing) for cycle in run.cycles),
            last=run.lines[-1],
        ),
    )
    return _(
        "`{last}`. A wider quick test and a larger `STAGNATION` both work. "
        "The first is better, since it still stops an agent that really is stuck.",
        last=run.lines[-1],
    )


def give_up(answer: object) -> str:
    script = expect(answer, str, _("a shell script in a string"))
    with Practice.throwaway(MAX_CYCLES=1) as practice:
        run, errors = practice.try_script(script)
        reason = practice.read("BLOQUEADO.md").strip() if run.ending is Ending.BLOCKED else ""
    require(reason or not errors, _("The shell reported `{error}`.", error=errors.strip()[-300:]))
    require(
        run.ending is not Ending.DONE, _("That agent solved the task. This one should give up.")
    )
    stray = ", ".join(run.cycles[0].reverted)
    require(
        run.ending is Ending.BLOCKED,
        _("The loop found no `BLOQUEADO.md` in the run folder. Check the name, and `cd` there.")
        + (stray and " " + _("It reverted `{paths}`.", paths=stray)),
    )
    require(not stray, _("Your agent also changed `{paths}`, which is not permitted.", paths=stray))
    require(reason, _("The file is empty. Give the person who reads it a reason."))
    return _("Exit 5, and the last line is `{last}`.", last=run.lines[-1])
