"""What `prove` and `verify` return."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Literal, NamedTuple

from satcurl.lab.certificates.certificate import Claim


class Proved(NamedTuple):
    """One board: its claim and the certificate's .json file, or why it has none."""

    number: int
    claim: Claim | None
    path: Path | None
    failure: str | None = None

    @property
    def answer(self) -> str:
        """As `satcurl solve` prints it."""
        return "?" if self.claim is None else str(self.claim.throws or -1)

    def __str__(self) -> str:
        return f"board {self.number}: {self.claim or self.failure}"


class CheckedCertificate(NamedTuple):
    """One certificate. It is `unchecked` if a lack of memory stopped the checker."""

    path: Path
    claim: Claim | None
    status: Literal["verified", "failed", "unchecked"]
    remark: str | None = None

    def __str__(self) -> str:
        if self.status != "verified":
            return f"{self.path.stem}: {self.status.upper()}: {self.remark}"
        text = f"{self.path.stem}: verified: {self.claim}"
        return f"{text}; {self.remark}" if self.remark else text


def _certificates(count: int) -> str:
    return f"{count:,} certificate{'' if count == 1 else 's'}"


class _Printable:
    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return f"<pre>{escape(str(self))}</pre>"


@dataclass(frozen=True, repr=False)
class Certificates(_Printable):
    """The outcome of `prove`. It is true if every board has a certificate, and `alarms` is empty.

    `alarms` names the wrong and the disputed answers of a results folder.
    """

    folder: Path
    boards: list[Proved]
    alarms: Sequence[str] = ()

    @property
    def ok(self) -> bool:
        return not self.alarms and all(each.path for each in self.boards)

    def __bool__(self) -> bool:
        return self.ok

    def summary(self) -> str:
        written = sum(each.path is not None for each in self.boards)
        return f"wrote {_certificates(written)} to {self.folder}"

    def __str__(self) -> str:
        return "\n".join([*map(str, self.boards), *self.alarms, self.summary()])


@dataclass(frozen=True, repr=False)
class Verification(_Printable):
    """The outcome of `verify`. It is true if all certificates verified, and none is missing.

    `missing` has the numbers of the required boards whose answer at `max_throws` no certificate
    claims, or only one that failed.
    """

    certificates: list[CheckedCertificate]
    missing: list[int]
    max_throws: int | None

    @property
    def failed(self) -> bool:
        return bool(self.missing) or any(each.status == "failed" for each in self.certificates)

    @property
    def ok(self) -> bool:
        return not self.missing and all(each.status == "verified" for each in self.certificates)

    def __bool__(self) -> bool:
        return self.ok

    def summary(self) -> str:
        verified = sum(each.status == "verified" for each in self.certificates)
        text = f"{verified} of {_certificates(len(self.certificates))} verified"
        if not self.missing:
            return text
        boards = ", ".join(map(str, self.missing))
        limit = "no throw limit" if self.max_throws is None else f"a limit of {self.max_throws}"
        return f"FAILED: no valid certificate for board {boards} at {limit}\n{text}"

    def __str__(self) -> str:
        return "\n".join([*map(str, self.certificates), self.summary()])
