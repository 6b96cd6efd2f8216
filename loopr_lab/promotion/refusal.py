"""What a loop answers when one of its safety rules says no."""

from loopr_lab.errors import Refused
from loopr_lab.language import Printable, _, one_line


class Refusal(Printable, Refused):
    def __init__(self, why: str) -> None:
        self.why = one_line(why)
        super().__init__(_("REFUSED: {why}", why=self.why))
