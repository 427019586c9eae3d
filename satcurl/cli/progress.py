"""A progress bar that appears only on a terminal, and only once work has taken a second."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self, TextIO

from satcurl.puzzle.replay import in_words

DELAY_SECONDS, REFRESH_SECONDS = 1.0, 0.25
# With a single item there is no share to show.
ONLY_THE_CLOCK = "{elapsed} elapsed{postfix}"


class Progress:
    def __init__(self, total: int, unit: str, enabled: bool = True) -> None:
        self.total, self._unit, self._done = total, unit, 0
        self._bar: Any = None
        self._note = ""
        self._lock, self._finished = threading.Lock(), threading.Event()
        self._enabled = enabled and sys.stderr.isatty()

    def __enter__(self) -> Self:
        if self._enabled:
            threading.Thread(target=self._show, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._finished.set()
            if self._bar is not None:
                self._bar.close()

    def advance(self) -> None:
        self._done += 1
        self._note = ""

    def show(self, note: str) -> None:
        self._note = note

    def show_bound(self, throws: int) -> None:
        """The lower bound of the board that is being solved."""
        self._note = f"at least {in_words(throws)}"

    def print(self, text: str, file: TextIO | None = None) -> None:
        stream = file or sys.stdout
        with self._lock:
            if self._bar is not None:
                self._bar.clear()
            stream.write(text + "\n")
            stream.flush()

    def _show(self) -> None:
        """Runs beside the work, so that the clock ticks during one long board too."""
        began = time.monotonic()
        if self._finished.wait(DELAY_SECONDS):
            return
        from tqdm import tqdm

        while not self._finished.wait(0 if self._bar is None else REFRESH_SECONDS):
            with self._lock:
                if self._finished.is_set():
                    return
                if self._bar is None:
                    self._bar = tqdm(
                        total=self.total,
                        unit=self._unit,
                        leave=False,
                        bar_format=ONLY_THE_CLOCK if self.total == 1 else None,
                    )
                    self._bar.start_t -= time.monotonic() - began
                self._bar.n, self._bar.total = self._done, self.total
                self._bar.set_postfix_str(self._note)


@contextmanager
def study_progress() -> Iterator[dict[str, Any]]:
    """Yields the `remark` and `progress` keywords of `satcurl.bench`, which feed one bar."""
    from satcurl.pictures.terminal import printable

    with Progress(0, "run") as bar:

        def remark(text: str) -> None:
            bar.print(printable(f"satcurl: {text}"), sys.stderr)

        def progress(done: int, total: int) -> None:
            if done:
                bar.advance()
            else:
                bar.total += total

        yield {"remark": remark, "progress": progress}
