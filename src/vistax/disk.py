"""Tell when a full disk is the cause of a failure, which many errors do not say."""

import errno
import os
import re
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

# The system's words for a full disk and for a used-up quota.
NO_ROOM = re.compile("|".join(re.escape(os.strerror(n)) for n in (errno.ENOSPC, errno.EDQUOT)))
ALMOST_NOTHING = 2**16  # bytes


def lack_of_room(error_text: str, directory: Path) -> str | None:
    """The cause and the fix, if the error's text or the state of the disks shows a lack of room."""
    places = [directory.absolute()]
    with suppress(OSError):
        places.append(Path(tempfile.gettempdir()))
    full = [place for place in places if _is_full(place)]
    said = NO_ROOM.search(error_text)
    if not (full or said):
        return None
    cause = said[0] if said else os.strerror(errno.ENOSPC)
    named = re.search(rf"(?:{NO_ROOM.pattern}): '([^']+)'", error_text)
    place = directory.absolute() / named[1] if named else (full or places)[0]
    return f"{cause}: the disk that holds {place} is full. Make room, and run the command again."


def _is_full(folder: Path) -> bool:
    try:
        return shutil.disk_usage(folder).free < ALMOST_NOTHING < shutil.disk_usage(folder).total
    except OSError:
        return False
