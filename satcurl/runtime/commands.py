"""Running an outside program under limits."""

import errno
import fcntl
import os
import resource
import shutil
import signal
import sys
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from satcurl.errors import Stopped
from satcurl.runtime.limits import Limits
from satcurl.runtime.process import MOST_OUTPUT, Capture, Ended, Process
from satcurl.runtime.scratch import scratch_folder

# Linux carries a process's peak memory across exec, so a program that Python starts seems as large
# as Python. This small shell forks instead, says the fork's id, and exits. The fork waits until
# the keeper has adopted it, and then becomes the program.
THROUGH_A_SHELL = '{ read -r _ <&4; exec "$@" <&3 3<&- 4<&- 5>&-; } & echo $! >&5'


def run_command(
    words: Sequence[str],
    limits: Limits,
    stdin: bytes = b"",
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    most_output: int = MOST_OUTPUT,
) -> Ended:
    """Run a program to its end or to a limit. No process of it is left, and nothing in its TMPDIR.

    `env` adds to the environment. Raises FileNotFoundError if there is no such program.
    """
    if not shutil.which(Path(cwd, words[0]).absolute() if cwd and "/" in words[0] else words[0]):
        raise FileNotFoundError(errno.ENOENT, "no such program, or it is not executable", words[0])
    capture, stopped = Capture(most_output), None
    with scratch_folder() as folder:
        (folder / "stdin").write_bytes(stdin)
        start = partial(_start, words, folder, cwd, env or {})
        with Process(start, [capture.output, capture.errors], inherited=0) as process:
            try:
                process.wait(limits, lambda: False)
            except Stopped as limit:
                stopped = limit
    return capture.ended(process.close(), stopped, limits)


def _start(
    words: Sequence[str],
    folder: Path,
    cwd: Path | None,
    env: Mapping[str, str],
    output: int,
    errors: int,
) -> int:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.chdir(cwd or ".")
    stdin = os.open(folder / "stdin", os.O_RDONLY)
    (gate, opener), (hear, say) = os.pipe(), os.pipe()
    files = [stdin, output, errors]
    adopts = sys.platform == "linux"
    if adopts:
        files += [stdin, gate, say]
    # First out of the way of the numbers that they will get.
    files = [fcntl.fcntl(file, fcntl.F_DUPFD_CLOEXEC, len(files)) for file in files]
    shell = os.posix_spawn(
        "/bin/sh",
        ["sh", "-c", THROUGH_A_SHELL if adopts else 'exec "$@"', "sh", *words],
        {**os.environ, "TMPDIR": str(folder), **env},
        file_actions=[(os.POSIX_SPAWN_DUP2, file, number) for number, file in enumerate(files)],
        setpgroup=0,  # or a wrapper's `kill 0` would hit satcurl
        setsigmask=[],
        setsigdef=[signal.SIGPIPE, signal.SIGXFSZ, signal.SIGTERM],
    )
    if not adopts:
        return shell
    if os.waitpid(shell, 0)[1]:
        raise ChildProcessError("the shell could not fork")
    os.close(opener)
    return int(os.read(hear, 100))
