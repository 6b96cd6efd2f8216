"""The capstone's game: one turn at a time, at a clinic that nobody has seen before."""

import random
import tempfile
from pathlib import Path

from ipywidgets import HTML

from loopr_lab.course.kit.markup import block, callout, listing, prose
from loopr_lab.course.kit.panel import Choices, Panel, button, run_me
from loopr_lab.course.lessons.capstone import Season
from loopr_lab.course.lessons.capstone.game import Turn, turns
from loopr_lab.errors import LooprError


class YourYear(Panel):
    def __init__(self, folder: Path, seed: int | None = None) -> None:
        scene, choices = HTML(), Choices(lambda index: choose(index))

        def show(turn: Turn) -> None:
            scene.value = turn.html
            choices.offer(turn.choices)

        def start() -> Turn:
            clinic = random.randrange(2**32) if seed is None else seed
            self.turns = turns(Season(Path(tempfile.mkdtemp(dir=folder)), clinic))
            show(first := next(self.turns))
            return first

        def choose(index: int) -> None:
            # With the buttons gone, an impatient second click cannot answer an unseen card.
            show(Turn(callout("info", "The weeks go by…")))
            try:
                show(self.turns.send(index))
            except (LooprError, OSError) as error:
                show(Turn(callout("bad", "The year stopped.", str(error))))

        opening = start()
        again = button("Start at a new clinic", start)
        again.layout.align_self = "flex-start"
        fallback = opening.html + block(listing(map(prose, opening.choices))) + run_me("play")
        super().__init__([scene, choices, again], fallback, "A year at a new clinic, as a game")
