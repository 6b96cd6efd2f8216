"""The call from Marta: a growing transcript, and the same branches as boxes that need no kernel."""

from pathlib import Path

from ipywidgets import HTML

from loopr_lab.course.kit.markup import Tone, block, callout, details, preformatted, prose
from loopr_lab.course.kit.panel import Choices, Panel
from loopr_lab.course.lessons.promote_and_roll_back.conversation import (
    Reply,
    Scene,
    call_from_marta,
)
from loopr_lab.language import N_, _

GRADES: dict[str, tuple[Tone, str]] = {
    "good": ("good", N_("★★★ A good ending.")),
    "mixed": ("warn", N_("★★☆ A mixed ending.")),
    "poor": ("bad", N_("★☆☆ A poor ending.")),
}


def talk_to_marta(folder: Path) -> Panel:
    opening, transcript = call_from_marta(folder), HTML()
    scene = opening

    def enter(next_scene: Scene, so_far: str = "") -> None:
        nonlocal scene
        scene, transcript.value = next_scene, so_far + _scene(next_scene)
        choices.offer([reply.say for reply in scene.replies] or [_("Start again")])

    def choose(index: int) -> None:
        if not scene.replies:
            return enter(opening)
        reply = scene.replies[index]
        said = block(f"<p><b>{_('You:')}</b> “{prose(reply.say)}”</p>")
        return enter(reply.then, transcript.value + said + _consequences(reply))

    choices = Choices(choose)
    enter(opening)
    return Panel([transcript, choices], block(_branches(opening)), f"Marta: {opening.text}")


def _branches(scene: Scene) -> str:
    boxes = (details(r.say, _consequences(r) + _branches(r.then)) for r in scene.replies)
    return _scene(scene) + "".join(boxes)


def _scene(scene: Scene) -> str:
    if scene.grade:
        tone, stars = GRADES[scene.grade]
        return callout(tone, _(stars), scene.text)
    return callout("info", "Marta:", f"“{scene.text}”")


def _consequences(reply: Reply) -> str:
    """Verdicts and cards as designed cards, and the loop's other answers as their lines."""
    shown = (r._repr_mimebundle_().get("text/html") or preformatted(str(r)) for r in reply.results)
    mark = _("✓ Sound.") if reply.sound else _("✗ Unsound.")
    return "".join(shown) + block(f"<p><b>{mark}</b> {prose(reply.comment)}</p>")
