"""The one exception that reaches users as a message instead of a traceback."""

import difflib
from collections.abc import Collection, Iterable


class UserError(ValueError):
    """A mistake in the user's input. The message is one line: the cause, then the fix."""


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence, with a leading space, that names the closest choice; empty if none is close."""
    by_folded = {choice.casefold(): choice for choice in choices}
    close = difflib.get_close_matches(word.casefold(), by_folded, n=1)
    return f" Did you mean {by_folded[close[0]]!r}?" if close else ""


def require_categories(setting: str, named: Iterable[str], categories: Collection[str]) -> None:
    """Refuse the first name in a setting's list that is no category."""
    for name in named:
        if name not in categories:
            advice = did_you_mean(name, categories) or " Correct or remove the name."
            raise UserError(f"{setting}: {name!r} is not a category.{advice}")
