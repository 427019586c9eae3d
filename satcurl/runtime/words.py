"""Splitting a user's command into words. No shell runs it, so a shell's syntax is refused."""

import os
import re
import shlex
from collections.abc import Sequence

from satcurl.errors import UsageError

QUOTED = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""", re.DOTALL)
SHELL_SYNTAX = re.compile(r"[|&;<>]+|[$`\n]")


def split_command(command: str | Sequence[str | os.PathLike[str]]) -> list[str]:
    """A text is split at spaces outside quotes. A list is split already."""
    try:
        if isinstance(command, str):
            words = shlex.split(command)
            syntax = SHELL_SYNTAX.findall(QUOTED.sub("", command.strip()))
        else:
            words = [os.fspath(word) for word in command]
            syntax = list(filter(SHELL_SYNTAX.fullmatch, words))
    except (TypeError, ValueError) as error:
        raise UsageError(f"the command {command!r} cannot be split into words: {error}") from None
    if syntax:
        raise UsageError(
            f"the command {command!r} is not run by a shell, so its {syntax[0]!r} would have no "
            "effect; write it as sh -c '...'"
        )
    return words
