"""The loop's folder. Files are written first and the ledger last, whole or not at all."""

import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Self

from pydantic import TypeAdapter

from skillgate.llm.cache import key_of
from skillgate.model.errors import CannotFinishError, UsageError
from skillgate.model.frozen import replace
from skillgate.model.visual import Round
from skillgate.repo.storage import write_whole
from skillgate.tiers.visual.state import LEDGER_VERSION, Brief, Ledger

LEDGER = "ledger.json"
_LEDGER, _ROUND = TypeAdapter(Ledger), TypeAdapter(Round)
_START_AGAIN = "Start again with `skillgate visual init --force`, which keeps the old folder."


class Loop:
    def __init__(self, folder: Path, ledger: Ledger) -> None:
        self.folder = folder
        self.ledger = ledger

    @classmethod
    def start(cls, folder: Path, brief: Brief, references: Sequence[bytes] = ()) -> Self:
        loop = cls(folder, Ledger(brief))
        loop.rebrief(replace(brief, references=tuple(map(loop.keep, references))))
        return loop

    @classmethod
    @contextmanager
    def resume(cls, folder: Path) -> Iterator[Self]:
        """One command at a time: another waits here."""
        if not (folder / LEDGER).is_file():
            raise UsageError(f"`{folder}` holds no loop. Start one with `skillgate visual init`.")
        with open(folder / "lock", "w") as lock:
            if sys.platform != "win32":
                import fcntl

                fcntl.flock(lock, fcntl.LOCK_EX)
            yield cls(folder, _read(folder / LEDGER))

    def save(self, ledger: Ledger) -> None:
        write_whole(self.folder / LEDGER, _LEDGER.dump_json(ledger, indent=1))
        self.ledger = ledger

    def rebrief(self, brief: Brief) -> None:
        """A bundle that was made for another brief is void."""
        self.save(replace(self.ledger, brief=brief, lock=key_of(brief), pending=None))

    def keep(self, data: bytes) -> str:
        """Store a picture under its digest, which loses its file's name."""
        digest = key_of(data)
        write_whole(self.folder / "kept" / digest, data)
        return digest

    def kept(self, digest: str) -> bytes:
        return self.intact(f"kept/{digest}", digest, _START_AGAIN)

    def intact(self, name: str, digest: str, remedy: str) -> bytes:
        path = self.folder / name
        if not path.is_file() or key_of(data := path.read_bytes()) != digest:
            raise UsageError(f"`{path}` was changed or removed after it was locked. {remedy}")
        return data

    def unused(self, stem: str, suffix: str = "") -> str:
        """A new name in this round's folder, so that nothing the ledger names is overwritten."""
        parent = f"round-{self.ledger.number}"
        (self.folder / parent).mkdir(exist_ok=True)
        names = (f"{parent}/{stem}-{number}{suffix}" for number in count(1))
        return next(name for name in names if not (self.folder / name).exists())

    def note(self, outcome: Round) -> None:
        path = self.folder / f"round-{outcome.number}" / "gate.json"
        write_whole(path, _ROUND.dump_json(outcome, indent=1))


def _read(path: Path) -> Ledger:
    try:
        raw = path.read_bytes()
        version = json.loads(raw)["version"]
        if version != LEDGER_VERSION:
            raise UsageError(
                f"`{path}` has format {version}; this release reads {LEDGER_VERSION}. "
                f"Only the release that wrote it can go on with it. {_START_AGAIN}"
            )
        ledger = _LEDGER.validate_json(raw)
    except (ValueError, KeyError, TypeError, RecursionError, CannotFinishError):
        raise UsageError(f"`{path}` is damaged. {_START_AGAIN}") from None
    if key_of(ledger.brief) != ledger.lock:
        raise UsageError(f"The request or its thresholds in `{path}` were edited. {_START_AGAIN}")
    return ledger
