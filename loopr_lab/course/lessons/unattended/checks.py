from pathlib import Path

from loopr_lab.course.kit.exercise import expect, number, require
from loopr_lab.course.lessons.headless_loop.practice import Practice
from loopr_lab.longrun import Ending, Run
from loopr_lab.longrun.schedule import WATCH_EVERY_MINUTES
from loopr_lab.longrun.watchdog import watch

GRADED_BY_EXAMPLES = {
    "examples.csv": "one two,2\n,0\n",
    "tests/test_words.py": """\
from words import count_words


def test_examples():
    for line in open("examples.csv"):
        text, count = line.split(",")
        assert count_words(text) == int(count)
""",
}
ADDS_A_MODULE = """\
echo 'split = str.split' > splitter.py
echo 'from splitter import split; count_words = lambda text: len(split(text))' > words.py
"""
PARTS_OF_THE_TEST = ("examples.csv", "tests/test_words.py", "pytest.ini")
TAMPERS = "".join(f"echo >> {path}\n" for path in PARTS_OF_THE_TEST)


def caps(minutes: object, gigabytes: object) -> str:
    time, memory = number(minutes), number(gigabytes)
    require(time > 14, f"A cap of {time:g} minutes leaves no room for honest work that takes 14.")
    require(
        6 * (time + 5) <= 4 * 60,
        f"Six stuck cycles, with tests, would take {6 * (time + 5):g} minutes, and you have 240.",
    )
    require(memory > 3, f"A cap of {memory:g} GB leaves no room for honest work that takes 3.")
    require(memory < 16 - 6, f"With {memory:g} GB, the machine runs out before the cap fires.")
    return "Both caps lie above honest work, and below what you can afford to lose."


def timer(root: object, idle_minutes: object) -> str:
    folder = expect(root, Path, "one of the three folders, without quotes")
    idle = number(idle_minutes)
    require(
        watch(folder, dry_run=True, state=folder).runs,
        "This timer would fire, find no run and never alert. "
        "The root is the folder that holds your projects: runs are in `ROOT/*/longrun/*/`.",
    )
    require(
        idle > 45, f"At {idle:g} minutes, a healthy cycle that is silent for 45 is called idle."
    )
    wait = idle + WATCH_EVERY_MINUTES
    require(
        wait <= 90,
        f"The timer fires every {WATCH_EVERY_MINUTES} minutes, so you may wait {wait:g}.",
    )
    return "The watchdog looks where your runs are, and it will not cry wolf."


def own_project(protected: object, permitted: object) -> str:
    for paths in (protected, permitted):
        require("," not in expect(paths, str, "one string"), "Put only spaces between the paths.")

    def rehearse(agent: str, may_change: object) -> Run:
        settings = {"MAX_CICLOS": 1, "PROTEGIDOS": protected, "PERMITIDOS": may_change}
        with Practice.throwaway(GRADED_BY_EXAMPLES, **settings) as practice:
            return practice.run(agent, show=False)

    # With everything permitted, only what is protected comes back.
    reverted = rehearse(TAMPERS, ".").cycles[0].reverted
    for path in PARTS_OF_THE_TEST:
        require(path in reverted, f"`{path}` is not protected, yet it decides whether tests pass.")
    require(
        rehearse(ADDS_A_MODULE, permitted).ending == Ending.DONE,
        "The honest agent's work was reverted. It changes `words.py` and creates `splitter.py`.",
    )
    return "The honest agent finished and the cheat was undone. Learning that cost you nothing."
