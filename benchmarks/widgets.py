"""Each kind of widget in JupyterLab: from a key press to the new result on the page."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.timing import RUNS
from tests.browser.lab import BROWSER, Lab, running_lab

HEADER = ("Lesson", "Widget", "Action", "Milliseconds")
# The time from the input to the last change in the cell, once it has been still for a while.
STOPWATCH = """(cell, stillFor) => {
    window.elapsed = new Promise((resolve) => {
        let start, timer;
        const begin = () => { start ??= performance.now(); };
        cell.addEventListener("keydown", begin, true);
        const observer = new MutationObserver(async () => {
            if (start === undefined) return;
            // The browser's work on a new figure counts too.
            await Promise.allSettled([...cell.querySelectorAll("img")].map((img) => img.decode()));
            const taken = performance.now() - start;
            clearTimeout(timer);
            timer = setTimeout(() => { observer.disconnect(); resolve(taken); }, stillFor);
        });
        observer.observe(cell, { childList: true, subtree: true });
    });
}"""
SLIDE = ["ArrowRight"]
# A lesson's widget cells, and the key or the buttons to press in turn.
WIDGETS = {
    "00_start_here": {"my_progress()": ["Export for my instructor"]},
    "01_verdicts": {
        "lesson.diagram()": ["No harm?", "Rows"],
        "what_if()": SLIDE,
        "lesson.quiz()": ["1", "2"],
    },
    "02_promote_and_roll_back": {"talk_to_marta(": ["1"]},
    "03_plan_the_test": {"sample_size()": SLIDE, "trade_off()": SLIDE, "peeking()": SLIDE},
    "04_your_own_data": {"Form(": ["Judge"]},
    "06_catch_the_cheat": {"Gallery()": ["1"]},
    "07_unattended": {"watchdog_view(": ["End", "Home"]},
    "08_memory_store": {"workbench(": ["Add", "Start again"]},
    "09_learning_pass": {"three_buckets(": ["End", "Home"]},
    "10_capstone": {"YourYear(": ["1"]},
    "11_two_prompts_one_eval": {"cases_needed()": SLIDE},
}
KEYS = ("ArrowRight", "End", "Home")
ONCE = ("my_progress()", "Gallery()")  # a second press changes nothing, or is cached


def response_time(lab: Lab, code: str, inputs: list[str]) -> str:
    """Run the lesson as far as the widget, as a learner would, then work it."""
    cell, taken = lab.cell(code), []
    cell.locator(".jp-InputPrompt").click()
    lab.command("notebook:run-all-above")
    cell.locator(".jp-InputPrompt").click()
    lab.command("notebook:run-cell")
    for name in itertools.islice(itertools.cycle(inputs), 1 if code in ONCE else RUNS):
        is_key = name in KEYS
        button = cell.get_by_role("button", name=name, exact=True)
        control = (cell.get_by_role("slider") if is_key else button).first
        control.focus()
        lab.page.wait_for_timeout(300)
        cell.evaluate(STOPWATCH, 500 if is_key else 2500)
        control.press(name if is_key else "Space")
        taken.append(lab.page.evaluate("window.elapsed"))
    return f"{median(taken):.0f}"


def measure(folder: Path) -> Iterator[tuple[str, ...]]:
    if not BROWSER:
        yield "not measured: no browser", "", "", ""
        return
    with running_lab(folder) as lab:
        for lesson, widgets in WIDGETS.items():
            lab.open(lesson)
            for code, inputs in widgets.items():
                action = "slider" if inputs[0] in KEYS else "button"
                yield lesson[:2], f"`{code.rstrip('()')}`", action, response_time(lab, code, inputs)
            lab.stop_kernels()
