"""Where a run took place, and with which versions."""

import os
import platform
import re
import subprocess
from contextlib import suppress
from functools import cache
from importlib import metadata
from typing import Any

from satcurl.lab.results.privacy import host_id
from satcurl.version import __version__

# On Arm, Linux itself gives only a part number, which lscpu knows by name.
_ASK_PROCESSOR = {
    "Linux": (["lscpu"], r"^\s*Model name:\s*(\w.*)"),
    "Darwin": (["sysctl", "machdep.cpu.brand_string"], r": (.+)"),
}


@cache
def versions() -> dict[str, str]:
    found = {"satcurl": __version__, "python": platform.python_version()}
    for package in ("ortools", "python-sat"):
        with suppress(metadata.PackageNotFoundError):
            found[package] = metadata.version(package)
    return found


@cache
def machine() -> dict[str, Any]:
    return {
        "host": host_id(platform.node()),
        "system": f"{platform.system()} {platform.release()}",
        "processor": processor(),
        "cores": os.cpu_count(),
        "memory_mib": os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") >> 20,
    }


def processor() -> str:
    """The CPU's model, or each of them if the cores differ; failing that, its architecture."""
    models = []
    with suppress(KeyError, OSError):
        command, pattern = _ASK_PROCESSOR[platform.system()]
        english = os.environ | {"LC_ALL": "C"}
        said = subprocess.run(command, capture_output=True, env=english).stdout
        models = re.findall(pattern, said.decode(errors="replace"), re.MULTILINE)
    return " + ".join(dict.fromkeys(models)) or platform.machine()
