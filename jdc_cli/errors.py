"""jdc's one family of errors."""

from collections.abc import Iterable
from difflib import get_close_matches


class JdcError(Exception):
    """A failure that jdc can explain. The command exits with 1."""


class InputError(JdcError, ValueError):
    """Bad input. The message names the file, line or key, the cause and the remedy. The command exits with 2."""


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the known word nearest to a mistyped one, or else all of them."""
    choices = sorted(known)
    nearest = get_close_matches(word.lower(), choices, n=1) or [c for c in choices if c.lower() == word.lower()]
    return f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from: {', '.join(choices)}."
