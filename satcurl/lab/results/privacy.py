"""Keeping the home folder's path and the host's name out of a folder that may be shared."""

import hashlib
import os
import platform
import re
from pathlib import Path

_HOST_ID = re.compile(r"#[0-9a-f]{6}")


def host_id(name: str) -> str:
    """A short hash that tells machines apart. An id stays as it is."""
    if _HOST_ID.fullmatch(name):
        return name
    return "#" + hashlib.sha256(os.fsencode(name)).hexdigest()[:6]


def homes() -> list[Path]:
    """The home folder, with its links resolved and as it is spelled. The root is nobody's."""
    home = Path(os.path.expanduser("~"))  # noqa: PTH111, as `Path.home` fails for a nameless user
    return [each for each in (home.resolve(), home) if each.name and each.is_absolute()]


def without_home(text: str, mark: str = "~") -> str:
    for path in sorted({str(each) for each in homes()}, key=len, reverse=True):
        text = re.sub(rf"{re.escape(path)}(?![\w-]|\.\w)", mark, text)
    return text


def anonymous(text: str) -> str:
    """What a run printed or raised, without this machine's home folder and name."""
    text, host = without_home(text), platform.node()
    for name in filter(None, (host, host.partition(".")[0])):
        text = re.sub(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])", host_id(host), text)
    return text
