"""Writing a file whole or not at all."""

import os
from collections.abc import Iterable
from pathlib import Path


def write_atomically(path: Path, content: str | bytes | Iterable[str]) -> None:
    """A failure or Ctrl-C leaves an earlier file of that name as it was."""
    blocks = [content] if isinstance(content, str | bytes) else content
    # A device or a pipe, such as /dev/stdout, must be written to, not replaced.
    in_place = path.exists() and not path.is_file()
    target = path if in_place else path.resolve()
    draft = target if in_place else target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            file.writelines(block.encode() if isinstance(block, str) else block for block in blocks)
        if not in_place:
            draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        if not in_place and draft.exists():
            draft.unlink()
