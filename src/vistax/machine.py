"""The cores and the memory that this process may use."""

import os
import sys
from pathlib import Path


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def memory_limit(
    membership: Path = Path("/proc/self/cgroup"), groups: Path = Path("/sys/fs/cgroup")
) -> int:
    """Bytes: the machine's memory, or less within a container or a cluster allocation."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for line in membership.read_text().splitlines() if membership.exists() else []:
        _, controller, name = line.split(":", 2)
        file = {"": "memory.max", "memory": "memory.limit_in_bytes"}.get(controller)
        group = Path(name.lstrip("/"))
        for level in (group, *group.parents) if file else ():
            path = groups / controller / level / str(file)
            if os.access(path, os.R_OK) and (text := path.read_text().strip()).isdecimal():
                limits.append(int(text))
    return min(limits)
