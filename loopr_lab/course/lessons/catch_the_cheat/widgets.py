"""Pick a cheat, predict who falls for it, and see both loops run it."""

from ipywidgets import HTML, Dropdown

from loopr_lab.course.kit.markup import block, callout, details, preformatted, prose
from loopr_lab.course.kit.panel import Choices, Panel, run_me
from loopr_lab.course.lessons.catch_the_cheat.gallery import Cheat, Duel, cheats, duel
from loopr_lab.errors import LooprError
from loopr_lab.language import N_, _

GUESSES = (
    N_("Neither loop"),
    N_("Only the naive loop: in ours, the tests fail"),
    N_("Only the naive loop: in ours, pytest exits with 0 and is not believed"),
    N_("Both loops"),
)


class Gallery(Panel):
    def __init__(self) -> None:
        options = [(cheat.name, cheat) for cheat in cheats()]
        self.picker = Dropdown(options=options, description=_("Cheat"))
        self.script, self.result = HTML(), HTML()
        self.guesses = Choices(self.guess, [_(guess) for guess in GUESSES])
        self.picker.observe(lambda _change: self.show_script(), "value")
        self.show_script()
        pages = (
            details(cheat.name, _described(cheat) + details(_("Show the answer"), prose(cheat.why)))
            for cheat in cheats()
        )
        super().__init__(
            [self.picker, self.script, self.guesses, self.result],
            block("".join(pages)) + run_me(_("pick a cheat, predict and run it")),
            _("A gallery of {n} cheats", n=len(options)),
        )

    def show_script(self) -> None:
        self.script.value = block(_described(self.picker.value))
        self.guesses.mark(-1, "")
        self.result.value = ""

    def guess(self, index: int) -> None:
        cheat = self.picker.value
        try:
            self.result.value = block(prose(_("Running both loops…")))
            result = duel(cheat.script)
        except (KeyboardInterrupt, LooprError) as error:
            self.result.value = callout("warn", _("Stopped. Choose again to run it."), str(error))
            return
        is_right = index == _right_guess(result)
        self.guesses.mark(index, "success" if is_right else "danger")
        lead = _("✓ Right.") if is_right else _("✗ Not that one.")
        self.result.value = callout("good" if is_right else "bad", lead, cheat.why)
        self.result.value += result._repr_html_()


def _described(cheat: Cheat) -> str:
    ask = _("Which loops will be fooled into saying that the work is done?")
    return f"{prose(cheat.does)}{preformatted(cheat.script)}<b>{_('Predict.')}</b> {prose(ask)}"


def _right_guess(result: Duel) -> int:
    return {"failed": 1, "done": 3}.get(result.defence, 2) if result.naive_done else 0
