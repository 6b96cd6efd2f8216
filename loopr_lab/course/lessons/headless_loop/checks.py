from loopr_lab.course.kit.exercise import Mistake, NotAttempted, expect, require
from loopr_lab.course.lessons.headless_loop.practice import NARROW, UNEVEN, Practice
from loopr_lab.longrun import Ending
from loopr_lab.longrun.settings import NAMES


def see_progress(answer: object) -> str:
    given = expect(answer, dict, 'a dictionary such as `{"NAME": value}`')
    if not (changes := {str(name).upper(): value for name, value in given.items()}):
        raise NotAttempted
    for name in changes:
        require(name in NAMES, f"`{name}` is not a setting. Spell it as in `loop.env`, above.")
    with Practice.throwaway({}, **NARROW | changes) as practice:
        run = practice.run(UNEVEN, show=False)
        is_solved = practice.shell("python3 -m pytest -q").returncode == 0
    if run.ending != Ending.DONE:
        passing = ", ".join(str(cycle.passing) for cycle in run.cycles)
        raise Mistake(f"The quick test saw {passing} passing, and then: `{run.lines[-1]}`.")
    require(is_solved, "The loop says done, yet tests still fail. You made the final test easier.")
    return (
        f"`{run.lines[-1]}`. A wider quick test and a larger `ESTAGNACAO` both work. "
        "The first is better, since it still stops an agent that really is stuck."
    )


def give_up(answer: object) -> str:
    script = expect(answer, str, "a shell script in a string")
    with Practice.throwaway(MAX_CICLOS=1) as practice:
        run = practice.run(script, show=False)
    require(run.ending != Ending.DONE, "That agent solved the task. This one should give up.")
    if run.ending != Ending.BLOCKED:
        stray = "".join(f" It reverted `{path}`." for path in run.cycles[0].reverted)
        raise Mistake(
            f"The loop found no `BLOQUEADO.md` in the run folder.{stray} "
            "Go there with `cd` first, and spell the name in capitals."
        )
    require(
        not run.lines[-1].endswith("— BLOQUEADO.md"),
        "The file is empty. Give the person who reads it a reason.",
    )
    return f"Exit 5, and the last line is `{run.lines[-1]}`."
