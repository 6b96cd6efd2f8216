"""Describe a run with a few controls, and see what the real watchdog makes of it."""

from ipywidgets import Dropdown, Layout

from loopr_lab.course.kit.explorer import Explorer
from loopr_lab.course.kit.markup import Tone, callout
from loopr_lab.course.kit.sliders import Slider
from loopr_lab.course.lessons.unattended.story import real_watchdog
from loopr_lab.language import N_, _
from loopr_lab.longrun.diagnosis import Health

NO_ENDING = -1  # A dropdown takes None for "nothing chosen".
READINGS: dict[str, tuple[Tone, str]] = {
    Health.FINISHED: ("good", N_("The run ended well, so there is no alert.")),
    Health.WORKING: ("info", N_("The run is going on, so there is no alert.")),
    Health.STOPPED: ("bad", N_("The loop stopped and said why. Read `loopr status`.")),
    Health.VANISHED: ("bad", N_("The loop is gone and left no ending. Run it again to resume.")),
    Health.IDLE: ("warn", N_("The loop is alive, but nothing is happening. Go and look.")),
}


def watchdog_view() -> Explorer:
    return Explorer(
        _reading,
        alive=_choice(_("The loop is"), {_("alive"): True, _("not running"): False}),
        exit_code=_choice(
            _("Its last event is"), {_("a start"): NO_ENDING, _("exit 0"): 0, _("exit 2"): 2}
        ),
        notes=_choice(_("The agent wrote"), {text: text for text in ("…", "Status: done")}),
        quiet=Slider(_("Quiet minutes"), 5, 0, 60, 5),
    )


def _reading(alive: bool, exit_code: int, notes: str, quiet: int) -> str:
    finding = real_watchdog(
        alive, None if exit_code == NO_ENDING else exit_code, quiet, notes=notes
    )
    tone, advice = READINGS[finding]
    return callout(tone, f"`{finding}`:", _(advice))


def _choice(label: str, options: dict[str, object]) -> Dropdown:
    style = {"description_width": "12em"}
    return Dropdown(options=options, description=label, style=style, layout=Layout(width="26em"))
