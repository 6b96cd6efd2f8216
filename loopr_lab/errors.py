"""Errors that a user can act on. The command line prints them without a traceback."""


class LooprError(Exception):
    """Something the user can mend. The message names the cause."""


class InputError(LooprError, ValueError):
    """A file, argument or setting cannot be used as given."""


class Refused(LooprError):
    """The request is well formed, and a safety rule forbids it."""
