"""How much memory a computation may still take."""

from contextlib import suppress
from pathlib import Path

import psutil

MEMBERSHIP, GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# By the controllers that MEMBERSHIP names: the folder, the limit, the use, and the part of it that can be dropped.
_FILES = {
    "": ("", "memory.max", "memory.current", "inactive_file"),
    "memory": ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}


def available_memory() -> int:
    """In bytes: what is free on the machine, or under the limit of a container or cluster job if that is less."""
    free = [psutil.virtual_memory().available]
    for line in MEMBERSHIP.read_text().splitlines() if MEMBERSHIP.exists() else []:
        _, controllers, path = line.split(":", 2)
        if controllers not in _FILES:
            continue
        folder, limit, use, droppable = _FILES[controllers]
        own = Path(path.lstrip("/"))
        for group in (GROUPS / folder / part for part in (own, *own.parents)):
            with suppress(OSError, ValueError):  # a group that is not mounted here, or whose limit is "max"
                statistics = dict(entry.split() for entry in (group / "memory.stat").read_text().splitlines())
                used = int((group / use).read_text()) - int(statistics.get(droppable, 0))
                free.append(max(0, int((group / limit).read_text()) - used))
    return min(free)
