"""What a command function receives: its own parser and its arguments."""

import argparse
import sys
from collections.abc import Sequence
from typing import NoReturn

from loopr_lab.language import _


class Call(argparse.ArgumentParser):
    """One use of a command. The command adds its arguments, then calls `parse`."""

    def __init__(
        self, name: str, summary: str, argv: Sequence[str], published: bool, error_exit: int
    ) -> None:
        super().__init__(prog=f"loopr {name}", description=summary, allow_abbrev=False)
        self.argv = argv
        self.published = published  # called by its published name, so it prints the published lines
        self.error_exit = error_exit

    def parse(self) -> argparse.Namespace:
        # Left to itself, argparse cuts off as many letters as the English prefix has.
        self.usage = self.format_usage().removeprefix(_("usage: ")).rstrip().replace("%", "%%")
        return self.parse_intermixed_args(self.argv)

    def error(self, message: str) -> NoReturn:
        self.print_usage(sys.stderr)
        self.exit(self.error_exit, f"{self.prog}: {message}\n")
