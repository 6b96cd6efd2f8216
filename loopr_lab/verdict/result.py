"""A verdict that shows itself."""

from loopr_lab.verdict.card_html import verdict_html
from loopr_lab.verdict.findings import Findings
from loopr_lab.verdict.wording import verdict_lines


class Verdict(Findings):
    """Printing it gives the command's lines, and a notebook draws it as a card."""

    def __str__(self) -> str:
        return "\n".join(verdict_lines(self))

    def _repr_mimebundle_(self, **_options: object) -> dict[str, str]:
        return {"text/plain": str(self), "text/html": verdict_html(self)}
