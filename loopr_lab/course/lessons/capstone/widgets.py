"""The capstone's game, one question at a time. It goes on from the latest year in its folder."""

from collections.abc import Callable
from pathlib import Path

from ipywidgets import HTML

from loopr_lab.course.kit.markup import block, callout, numbered_list, prose
from loopr_lab.course.kit.panel import Choices, Panel, run_me
from loopr_lab.course.lessons.capstone.game import Actions, Game, GameScreen, opening
from loopr_lab.course.lessons.promote_and_roll_back import next_folder
from loopr_lab.errors import LooprError
from loopr_lab.language import _


class YourYear(Panel):
    def __init__(self, folder: Path, seed: int | None = None) -> None:
        self.folder, self.seed = folder, seed
        self.scene = HTML()
        self.choices = Choices(lambda index: self._play(self.actions[index]))
        years = sorted(folder.glob("try-*/game.json"), key=lambda path: path.stat().st_mtime)
        self.game = Game(years[-1].parent) if years else None
        self._play(lambda: None)
        first = opening(self._start)
        options = block(numbered_list(map(prose, first.choices)))
        resume = run_me(_("play, or to go on with your saved year from the week that it reached"))
        fallback = resume + first.html + options
        super().__init__(
            [self.scene, self.choices], fallback, _("A year at a new clinic, as a game")
        )

    def _play(self, action: Callable[[], object]) -> None:
        self.scene.value += callout("info", _("The weeks go by…"))
        try:
            news = action()
            screen = self.game.screen(news) if self.game else opening(self._start)
        except (LooprError, OSError, KeyboardInterrupt) as error:
            stopped = callout("warn", _("The year is on hold."), str(error))
            screen = GameScreen(stopped, {_("Go on"): lambda: None, **self._leaving()})
        offered = screen.choices or self._leaving()
        self.scene.value, self.actions = screen.html, list(offered.values())
        self.choices.offer(list(offered))

    def _start(self, target: float) -> None:
        self.game = Game.start(next_folder(self.folder), target, self.seed)

    def _leaving(self) -> Actions:
        return {_("Start at a new clinic"): lambda: setattr(self, "game", None)}
