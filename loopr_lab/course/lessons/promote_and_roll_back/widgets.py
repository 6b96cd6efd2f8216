"""A conversation as a growing transcript with the next choices under it."""

from ipywidgets import HTML

from loopr_lab.course.kit.markup import Tone, block, callout, listing, preformatted, prose
from loopr_lab.course.kit.panel import WIDE, Choices, Panel, button, run_me
from loopr_lab.course.lessons.promote_and_roll_back.conversation import (
    Conversation,
    Grade,
    Scene,
    Turn,
)

ENDINGS: dict[Grade, tuple[Tone, str]] = {
    "good": ("good", "★★★ A good ending."),
    "mixed": ("warn", "★★☆ A mixed ending."),
    "poor": ("bad", "★☆☆ A poor ending."),
}


def conversation_view(talk: Conversation) -> Panel:
    transcript = HTML()

    def show() -> None:
        transcript.value = _transcript(talk)
        choices.offer([choice.say for choice in talk.scene.choices] if talk.scene else [])

    def choose(index: int) -> None:
        talk.choose(index)
        show()

    def restart() -> None:
        talk.restart()
        show()

    choices = Choices(choose)
    show()
    opening = next(iter(talk.script.scenes.values()))
    options = block(listing(prose(choice.say) for choice in opening.choices))
    fallback = _speech(talk, opening) + options + run_me("answer, and see what follows")
    again = button("Start again", restart)
    again.layout.align_self = "flex-start"
    panel = Panel([transcript, choices, again], fallback, f"{talk.script.speaker}: {opening.says}")
    panel.layout.max_width = WIDE
    return panel


def _transcript(talk: Conversation) -> str:
    html = "".join(_speech(talk, turn.scene) + _reply(turn) for turn in talk.turns)
    if talk.scene:
        html += _speech(talk, talk.scene)
    if talk.ending:
        sound = sum(turn.choice.sound for turn in talk.turns)
        tally = f"{sound} of your {len(talk.turns)} answers were sound."
        html += callout(*ENDINGS[talk.ending.grade], f"{talk.ending.text} {tally}")
    return html


def _speech(talk: Conversation, scene: Scene) -> str:
    return callout("info", f"{talk.script.speaker}:", f"“{scene.says}”")


def _reply(turn: Turn) -> str:
    mark = "✓ Sound." if turn.choice.sound else "✗ Unsound."
    said = block(f"<p><b>You:</b> “{prose(turn.choice.say)}”</p>")
    comment = block(f"<p><b>{mark}</b> {prose(turn.choice.comment)}</p>")
    return said + preformatted(turn.output) + comment
