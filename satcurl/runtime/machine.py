"""The cores and the memory that this process may use, also in a container."""

import contextlib
import math
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

PROC = Path("/proc/self")


def usable_cores() -> int:
    """The cores that the affinity mask and the CPU quotas leave, and at least one."""
    cores = [len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1]
    for group in _cgroups("cpu"):
        for files in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            # Without a quota, version 2 says "max" and version 1 says -1.
            with contextlib.suppress(OSError, ValueError):
                quota, period = (int(w) for f in files for w in (group / f).read_text().split())
                if quota > 0:
                    cores.append(quota // period)
    return max(1, min(cores))


def free_bytes() -> float:
    """How much this process can grow: by free memory, its cgroups and `ulimit`."""
    import psutil

    rooms: list[float] = [psutil.virtual_memory().available, *map(_room_in, _cgroups("memory"))]
    if sys.platform == "linux":
        process = psutil.Process()
        used = process.memory_info()
        for kind, taken in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            if (most := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                rooms.append(most - taken)
    return max(0, min(rooms))


def heap_bytes(pid: int | None = None) -> int:
    """A process's resident memory, without the pages of libraries and other mapped files."""
    if sys.platform != "linux":
        import psutil

        return int(psutil.Process(pid).memory_info().rss)
    # Anonymous `mmap` counts as shared memory.
    return sum(_status_bytes(pid, b"RssAnon", b"RssShmem"))


def peak_heap_bytes() -> int:
    """A lower bound on the peak of `heap_bytes` in this process. Outside Linux, its value now."""
    if sys.platform != "linux":
        return heap_bytes()
    # The kernel's peak includes mapped files, and it does not say how many pages they had then.
    peak, files = _status_bytes(None, b"VmHWM", b"RssFile")
    return peak - files


def _status_bytes(pid: int | None, *fields: bytes) -> list[int]:
    """psutil lacks these figures. A process that has ended has none."""
    # Every solve reads them, and a Path with a buffer takes twice as long.
    with open(f"/proc/{pid or 'self'}/status", "rb", buffering=0) as file:  # noqa: PTH123
        status = file.read()
    found = (re.search(rb"\n%s:\s*(\d+) kB" % field, status) for field in fields)
    return [int(match[1]) * 1024 if match else 0 for match in found]


def _room_in(group: Path) -> float:
    for limit, usage, prefix in (
        ("memory.max", "memory.current", ""),
        ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
    ):
        with contextlib.suppress(OSError, ValueError):
            room = int((group / limit).read_text())
            with contextlib.suppress(OSError):
                room -= int((group / usage).read_text())
                stat = dict(map(str.split, (group / "memory.stat").read_text().splitlines()))
                # The kernel drops cached files before it kills anything.
                room += sum(
                    int(stat.get(f"{prefix}{age}_file", 0)) for age in ("active", "inactive")
                )
            return room
    return math.inf


def _cgroups(controller: str) -> Iterator[Path]:
    """The folders of this process's cgroup and of all above it, in versions 1 and 2."""
    try:
        groups = os.fsdecode((PROC / "cgroup").read_bytes()).splitlines()
        mounts = os.fsdecode((PROC / "mountinfo").read_bytes()).splitlines()
    except OSError:
        return
    # Version 2 has one hierarchy, which names no controller.
    paths = {
        name: Path(path)
        for _, names, path in (line.split(":", 2) for line in groups)
        for name in names.split(",")
    }
    for _, _, _, root, folder, *_, kind, _, options in (line.split(" ") for line in mounts):
        if kind == "cgroup2" or (kind == "cgroup" and controller in options.split(",")):
            path = paths.get("" if kind == "cgroup2" else controller, Path(root))
            inside = path.relative_to(root) if path.is_relative_to(root) else Path()
            yield from (Path(folder, each) for each in (inside, *inside.parents))
