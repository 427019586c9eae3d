"""Running work in a child process, for compiled code that cannot be interrupted."""

import multiprocessing
from collections.abc import Callable
from contextlib import closing
from multiprocessing.connection import Connection
from typing import Any, Generic, TypeVar

from satcurl.errors import Stopped
from satcurl.runtime.limits import Limits
from satcurl.runtime.processes import become_worker

Reply = TypeVar("Reply")


def call_forked(work: Callable[[], Reply], limits: Limits) -> Reply:
    with closing(Forked(work)) as child:
        return child.call(limits)


class Forked(Generic[Reply]):
    """A child that inherits `work` with all its state, and calls it on request."""

    def __init__(self, work: Callable[..., Reply]) -> None:
        context = multiprocessing.get_context("fork")
        self._pipe, far_end = context.Pipe()
        self._child = context.Process(target=_serve, args=(work, far_end), daemon=True)
        self._child.start()
        far_end.close()

    def call(self, limits: Limits, *arguments: Any) -> Reply:
        """Raises Stopped at a limit, or if the child dies."""
        try:
            self._pipe.send(arguments)
            limits.wait(self._pipe.poll)
            reply: Reply = self._pipe.recv()
            return reply
        except (EOFError, ConnectionError):
            self._child.join()
            code = self._child.exitcode
            raise Stopped("crash", f"a child process ended with code {code}") from None

    def close(self) -> None:
        self._child.kill()
        self._child.join()
        self._pipe.close()


def _serve(work: Callable[..., Any], pipe: Connection) -> None:
    become_worker()
    while True:
        pipe.send(work(*pipe.recv()))
