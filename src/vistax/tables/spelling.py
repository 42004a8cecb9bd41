"""Names that a file spells a little differently from one place to the next."""

import logging
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

log = logging.getLogger(__name__)


def folded(name: str) -> str:
    """What is left of a name that programs and file systems do not alter."""
    # Newick writes blanks as underscores, and macOS stores accents apart from their letters.
    return " ".join(unicodedata.normalize("NFC", name).replace("_", " ").split())


def matched(names: Sequence[str], written: Iterable[str]) -> dict[str, str]:
    """For each category that is found, how it is written. An exact match always wins."""
    spellings = set(written)
    found = {name: name for name in names if name in spellings}
    rest = [name for name in names if name not in found]
    unmatched = spellings - set(found)
    rivals = Counter(map(folded, [*rest, *unmatched]))
    by_folded = {folded(spelling): spelling for spelling in unmatched}
    for name in rest:
        if folded(name) in by_folded and rivals[folded(name)] == 2:
            found[name] = by_folded[folded(name)]
    return found


def usual_spellings(labels: Iterable[str]) -> dict[str, str]:
    """Labels that look the same, but for the kind of space or the coding of an accent, are one."""
    usual: dict[str, str] = {}
    return {
        label: usual.setdefault(" ".join(unicodedata.normalize("NFC", label).split()), label)
        for label, _ in sorted(Counter(labels).items(), key=lambda item: (-item[1], item[0]))
    }


def warn_of_look_alikes(names: Iterable[str], path: str | Path) -> None:
    """Point out names such as "Cat" and "cat". They stay apart: "A" and "a" may both be meant."""
    alike: dict[str, list[str]] = {}
    for name in dict.fromkeys(names):
        key = folded(unicodedata.normalize("NFKC", name)).casefold()
        alike.setdefault(key.rstrip(".") or key, []).append(name)
    if twins := [name for same in alike.values() if len(same) > 1 for name in same]:
        log.warning("%s: these look alike, but are kept apart: %s", path, listed(twins, 6))


def listed(names: Sequence[str], max_names: int = 5) -> str:
    """The first few names, for a message."""
    more = f" and {len(names) - max_names} more" if len(names) > max_names else ""
    return ", ".join(map(repr, names[:max_names])) + more
