"""A pull request's paid results, each bound to the digests of the skills that it judged.

Every paid check holds the whole ledger, so any run can carry it on to a new commit.
"""

import base64
import json
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from enum import StrEnum
from typing import Any

from skillgate.model.frozen import frozen, replace
from skillgate.model.regex import regex
from skillgate.model.vocabulary import Tier, Verdict

REPORT_BYTES = 10_000
_PACKED_BYTES = 65_000
_KEPT_PER_TIER = 6
# Past these, only `Digests.whole` tells that nothing changed.
_LISTED_PER_RESULT, _LISTED_PER_COMMIT = 50, 300
_PACKED = regex(r"<!-- paid-results 1 ([\w+/=]+) -->")
_UNPACKED_BYTES = 2**21


@frozen
class Digests:
    """Of the skills that a commit's change affects."""

    commit: str
    whole: str = ""
    """Empty if the skills could not be read."""
    skills: tuple[str, ...] = ()


class Stage(StrEnum):
    RUNNING = "running"
    WITHDRAWN = "withdrawn"
    """It was refused after all, before it spent anything."""
    EMPTY = "empty"
    """It ended well, with no case to run."""
    DONE = "done"


@frozen
class Result:
    tier: Tier
    started: float
    """With `tier`, which run this is."""
    commit: str
    whole: str
    stage: Stage = Stage.RUNNING
    verdict: Verdict = Verdict.ESCALATE
    passed: tuple[str, ...] = ()
    failed: tuple[str, ...] = ()
    report: str = ""
    run_id: str = ""
    """The workflow's run, by which the job that merges its shards finds it."""
    is_manual: bool = False

    @property
    def has_failed(self) -> bool:
        return self.stage is Stage.DONE and self.verdict is not Verdict.ACCEPT


@frozen
class Ledger:
    digests: Digests
    results: tuple[Result, ...] = ()
    """The newest first."""

    def joined(self, others: Iterable[Result]) -> "Ledger":
        """Of two accounts of one run, the later and fuller is kept."""
        every = sorted((*self.results, *others), key=_fullness)
        runs = {(result.started, result.tier): result for result in every}
        newest = [runs[key] for key in sorted(runs, reverse=True)]
        kept, counts = [], Counter[tuple[Tier, bool]]()
        for result in newest:
            kind = result.tier, result.stage is Stage.WITHDRAWN
            counts[kind] += 1
            if counts[kind] <= _KEPT_PER_TIER:
                kept.append(result)
        return replace(self, results=tuple(kept))

    def bound(self) -> "Ledger":
        """A run that ended before it could read the skills is about those of its commit."""
        digests = self.digests
        unbound = (r for r in self.results if r.commit == digests.commit and not r.whole)
        return self.joined(replace(r, whole=digests.whole, failed=digests.skills) for r in unbound)

    def standing(self, tier: Tier) -> Result | None:
        """The last result for these very skills, or a failure of one that is still as it was.

        A commit's own failure stands even where a moved base has changed the skills under it.
        """
        unjudged = set(self.digests.skills)
        own = next((each for each in self._of(tier) if each.commit == self.digests.commit), None)
        for result in self._of(tier):
            if result.whole == self.digests.whole or unjudged.intersection(result.failed):
                return result
            if result is own and result.has_failed:
                return result
            unjudged.difference_update(result.passed)
        return None

    def shown(self, tier: Tier) -> Result | None:
        """The result that stands, or else the last one that did."""
        finished = (each for each in self._of(tier) if each.stage is not Stage.RUNNING)
        return self.standing(tier) or next(finished, None)

    def is_stale(self, result: Result) -> bool:
        return self.standing(result.tier) != result

    def _of(self, tier: Tier) -> Iterator[Result]:
        return (r for r in self.results if r.tier is tier and r.stage is not Stage.WITHDRAWN)


def _fullness(result: Result) -> tuple[bool, bool, int]:
    return result.stage is not Stage.RUNNING, bool(result.whole), len(result.report)


def pack(ledger: Ledger) -> str:
    """A hidden line that fits a check's text. The oldest reports give way first."""
    digests = replace(ledger.digests, skills=ledger.digests.skills[:_LISTED_PER_COMMIT])
    results = [
        replace(r, passed=r.passed[:_LISTED_PER_RESULT], failed=r.failed[:_LISTED_PER_RESULT])
        for r in ledger.results
    ]
    text = _line(Ledger(digests, tuple(results)))
    for index in reversed(range(len(results))):
        if len(text) <= _PACKED_BYTES:
            break
        results[index] = replace(results[index], report="")
        text = _line(Ledger(digests, tuple(results)))
    return text


def _line(ledger: Ledger) -> str:
    data = zlib.compress(json.dumps(asdict(ledger)).encode())
    return f"<!-- paid-results 1 {base64.b64encode(data).decode()} -->"


def unpack(text: str) -> Ledger | None:
    """Only from the very start of the text, where no skill's words can stand."""
    found = _PACKED.match(text)
    if not found:
        return None
    try:
        data = zlib.decompressobj().decompress(base64.b64decode(found[1]), _UNPACKED_BYTES)
        value = json.loads(data)
        now = value["digests"]
        digests = Digests(str(now["commit"]), str(now["whole"]), tuple(now["skills"]))
        return Ledger(digests, tuple(map(_result, value["results"])))
    except (zlib.error, ValueError, KeyError, TypeError):
        return None


def _result(value: Any) -> Result:
    return Result(
        Tier(value["tier"]),
        float(value["started"]),
        str(value["commit"]),
        str(value["whole"]),
        Stage(value["stage"]),
        Verdict(value["verdict"]),
        tuple(map(str, value["passed"])),
        tuple(map(str, value["failed"])),
        str(value["report"]),
        str(value.get("run_id", "")),
        bool(value.get("is_manual")),
    )
