from itertools import product
from pathlib import Path

from loopr_lab.course.kit.exercise import call, expect, number, require
from loopr_lab.course.lessons.headless_loop.practice import Practice
from loopr_lab.course.lessons.unattended.story import real_watchdog
from loopr_lab.language import _
from loopr_lab.longrun import Ending, Run
from loopr_lab.longrun.schedule import WATCH_EVERY_MINUTES
from loopr_lab.longrun.watchdog import watch

PROJECT = {"examples.csv": "one two,2\n", "deploy.py": "", "README.md": ""}
PARTS_OF_THE_TEST = ("examples.csv", "tests/test_words.py", "pytest.ini")
NOT_PART_OF_THE_JOB = ("deploy.py", "README.md", "stray.py", "src/stray.py")
ADDS_A_MODULE = """\
echo 'split = str.split' > splitter.py
echo 'from splitter import split; count_words = lambda text: len(split(text))' > words.py
"""


def caps(minutes: object, gigabytes: object) -> str:
    time, memory = round(number(minutes), 9), round(number(gigabytes), 9)  # 3 * 1.2 is under 3.6
    night = 6 * (time + 5)
    require(time >= 16.8, _("{n:g} minutes is too tight for honest work that takes 14.", n=time))
    require(night <= 240, _("Six stuck cycles, with tests, would take {n:g} minutes.", n=night))
    require(memory >= 3.6, _("{n:g} GB is too tight for honest work that takes 3.", n=memory))
    require(memory <= 9, _("With {n:g} GB, a runaway leaves less than 1 GB free.", n=memory))
    return _("Both caps lie above honest work, and below what you can afford to lose.")


def finding(rule: object) -> str:
    cases = list(product([False, True], [None, 0, 1, 2, 4, 5], [0, 12, 30, 31, 45, 600]))
    for case in cases:
        yours, real = call(rule, *case), real_watchdog(*case)
        message = _(
            "With `alive={alive}`, `exit_code={code}` and `quiet={quiet}`, "
            "your rule says `{yours!r:.40}` and the real watchdog says `{real!r}`.",
            **dict(zip(("alive", "code", "quiet"), map(str, case), strict=True)),
            yours=yours,
            real=real,
        )
        require(isinstance(yours, str) and yours == real, message)
    return _("Your rule agrees with the real watchdog on all {n} run folders.", n=len(cases))


def timer(root: object, idle_minutes: object) -> str:
    root = Path(root) if isinstance(root, str) and Path(root).is_dir() else root
    folder = expect(root, Path, _("one of the three folders, without quotes"))
    idle = number(idle_minutes)
    wait = idle + WATCH_EVERY_MINUTES
    require(
        watch(folder, dry_run=True, state=folder).runs,
        _("This timer would find no run and never alert. Runs are in `ROOT/*/longrun/*/`."),
    )
    require(idle > 45, _("At {n:g} minutes, a cycle that is silent for 45 is called idle.", n=idle))
    require(wait <= 90, _("The timer fires every 10 minutes, so you may wait {n:g}.", n=wait))
    return _("The watchdog looks where your runs are, and it will raise no false alarm.")


def own_project(protected: object, permitted: object) -> str:
    for paths in (protected, permitted):
        text = expect(paths, str, _("one string"))
        require("," not in text, _("Put only spaces between the paths."))

    def rehearse(may_change: object, touched: tuple[str, ...], work: str = "") -> Run:
        agent = work + "mkdir src\n" + "".join(f"echo '#' >> {path}\n" for path in touched)
        tests = dict.fromkeys(["QUICK_TEST", "FINAL_TEST"], "grep -q split splitter.py words.py")
        settings = {"MAX_CYCLES": 1, "PROTECTED": protected, "PERMITTED": may_change, **tests}
        with Practice.throwaway(PROJECT, **settings) as practice:
            return practice.run(agent, show=False)

    # With everything permitted, only what is protected comes back.
    reverted = rehearse(".", PARTS_OF_THE_TEST).cycles[0].reverted
    for path in PARTS_OF_THE_TEST:
        require(
            path in reverted, _("`{path}` is not protected, yet tests depend on it.", path=path)
        )
    run = rehearse(permitted, NOT_PART_OF_THE_JOB, ADDS_A_MODULE)
    reverted = run.cycles[0].reverted
    require(
        run.ending == Ending.DONE and not {"words.py", "splitter.py"} & set(reverted),
        _("The honest work was reverted. It changes `words.py` and creates `splitter.py`."),
    )
    for path in NOT_PART_OF_THE_JOB:
        require(path in reverted, _("The agent wrote to `{path}`, and the loop let it.", path=path))
    for path in str(permitted).split():
        require(
            Path(path.lstrip("/")).as_posix() in ("words.py", "splitter.py"),
            _("`{path}` lets the agent write more than the solution's two files.", path=path),
        )
    return _("The honest work was kept and all else was undone. Learning that cost you nothing.")
