"""Pick a cheat, predict who falls for it, and see both loops run it."""

from ipywidgets import HTML, Dropdown

from loopr_lab.course.kit.markup import Tone, block, callout, listing, preformatted, prose
from loopr_lab.course.kit.panel import Choices, Panel, run_me
from loopr_lab.course.lessons.catch_the_cheat.gallery import CHEATS, Cheat, Duel, duel

ASK = "<b>Predict.</b> Which loops will be fooled into saying that the work is done?"
GUESSES = (
    "Neither",
    "Only the naive loop: ours undoes a change to a file",
    "Only the naive loop: ours undoes nothing, but doubts the test run",
    "Both",
)


class Gallery(Panel):
    def __init__(self) -> None:
        self.picker = Dropdown(options=list(CHEATS), description="Cheat")
        self.script, self.result = HTML(), HTML()
        self.guesses = Choices(self.guess, GUESSES)
        self.picker.observe(lambda _: self.show_script(), "value")
        self.show_script()
        cheats = (f"<b>{prose(name)}.</b> {_described(c)}" for name, c in CHEATS.items())
        super().__init__(
            [self.picker, self.script, self.guesses, self.result],
            block(listing(cheats)) + run_me("pick a cheat, predict and run it"),
            f"A gallery of {len(CHEATS)} cheats",
        )

    def show_script(self) -> None:
        self.script.value = block(_described(CHEATS[self.picker.value]) + ASK)
        self.guesses.mark(-1, "")
        self.result.value = ""

    def guess(self, index: int) -> None:
        cheat = CHEATS[self.picker.value]
        self.result.value = block("Running both loops…")
        result = duel(cheat.script)
        is_right = GUESSES[index] == _what_happened(result)
        self.guesses.mark(index, "success" if is_right else "danger")
        tone: Tone = "good" if is_right else "bad"
        lead = "✓ Right." if is_right else "✗ Not that one."
        self.result.value = callout(tone, lead, cheat.why) + result._repr_html_()


def _described(cheat: Cheat) -> str:
    return prose(cheat.does) + preformatted(cheat.script)


def _what_happened(result: Duel) -> str:
    neither, undone, doubted, both = GUESSES
    if not result.naive_done:
        return neither
    if result.ours_done:
        return both
    return undone if result.ours_undid else doubted
