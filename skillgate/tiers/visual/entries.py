"""How findings open, merge and close from one look to the next."""

from collections.abc import Iterable

from skillgate.model.frozen import replace
from skillgate.model.visual import Ask, AskStatus, Bin, Origin, Remark, Score
from skillgate.model.wording import quoted
from skillgate.parsing.quotes import holds, same_ask, telling_words
from skillgate.tiers.visual.review import Review, Ruling
from skillgate.tiers.visual.state import Entry, Ledger

_LETTERS = {Origin.CRITIC: "F", Origin.ASK: "A", Origin.SCORE: "L", Origin.MEASURED: "M"}
_ALIKE = 0.75
_UNMET = {
    AskStatus.MISSING: "is not there",
    AskStatus.PARTIAL: "is met only in part",
    AskStatus.CONTRADICTED: "is contradicted",
}


class Book:
    """The ledger's findings, while one look is entered."""

    def __init__(self, ledger: Ledger) -> None:
        self._number = ledger.number
        self._bar = ledger.brief.bar
        self._entries = {entry.remark.id: entry for entry in ledger.entries}
        self._entered: set[str] = set()

    @property
    def entries(self) -> tuple[Entry, ...]:
        return tuple(self._entries.values())

    def enter_measured(self, remarks: Iterable[Remark]) -> None:
        """What this capture does not measure again is mended."""
        for entry in self.entries:
            if entry.remark.origin is Origin.MEASURED:
                self._entries[entry.remark.id] = replace(entry, is_open=False)
        for remark in remarks:
            self._raise(remark)

    def enter_review(self, review: Review) -> None:
        for remark in review.remarks:
            self._raise(remark)
        for id, ruling in review.rulings.items():
            if ruling and id not in self._entered:
                self._rule(self._entries[id], ruling)
        for entry in self.entries:
            if entry.is_open and self._is_settled(entry.remark, review):
                self._close(entry)
        for ask in review.asks:
            if ask.status.is_unmet:
                self._file_ask(ask)
        for score in review.scores:
            if self._bar and score.score < self._bar:
                self._file_score(score)

    def _rule(self, entry: Entry, ruling: Ruling) -> None:
        if ruling.resolved:
            self._close(entry)
            return
        # A doubt that a second critic plainly sees is a doubt no longer.
        bin = Bin.MUST_FIX if entry.remark.bin is Bin.VERIFY else entry.remark.bin
        remark = replace(entry.remark, bin=bin, spots=ruling.spots)
        self._entries[remark.id] = replace(entry, remark=remark, seen=self._number)

    def _close(self, entry: Entry) -> None:
        # The render has not changed within a round, so a second opinion mends nothing.
        if entry.remark.bin is not Bin.MUST_FIX or entry.seen < self._number:
            self._entries[entry.remark.id] = replace(entry, is_open=False)

    def _is_settled(self, remark: Remark, review: Review) -> bool:
        if remark.origin is Origin.ASK:
            asks = (ask for ask in review.asks if holds(ask.quote, remark.quote))
            return any(ask.status is AskStatus.MET for ask in asks)
        scores = (each.score for each in review.scores if each.criterion == remark.criterion)
        return remark.origin is Origin.SCORE and next(scores, 0) >= (self._bar or 0)

    def _must_fixes(self) -> list[Remark]:
        shown = (e.remark for e in self.entries if e.is_open and e.seen == self._number)
        return [remark for remark in shown if remark.bin is Bin.MUST_FIX]

    def _file_ask(self, ask: Ask) -> None:
        """Only a must-fix stands in for an unmet ask; a lesser finding would hide it."""
        if not any(same_ask(remark.quote, ask.quote) for remark in self._must_fixes()):
            remark = Remark(
                origin=Origin.ASK,
                kind="contradicts" if ask.status is AskStatus.CONTRADICTED else "missing",
                criterion="fidelity",
                confidence=0.8,
                observation=f"The ask {quoted(ask.quote, 300)} {_UNMET[ask.status]}.",
                problem=ask.note,
                fix="Do what these words of the request say.",
                quote=ask.quote,
                spots=ask.spots,
            )
            self._raise(remark)

    def _file_score(self, score: Score) -> None:
        if not any(remark.criterion == score.criterion for remark in self._must_fixes()):
            said = f"`{score.criterion}` scores {score.score}, under the bar of {self._bar}."
            remark = Remark(
                origin=Origin.SCORE,
                kind="quality",
                criterion=score.criterion,
                confidence=0.7,
                observation=said,
                fix=score.change,
            )
            self._raise(remark)

    def _raise(self, remark: Remark) -> None:
        old = self._twin(remark)
        if old is None:
            prefix = f"R{self._number}-{_LETTERS[remark.origin]}"
            id = f"{prefix}{sum(name.startswith(prefix) for name in self._entries) + 1}"
            self._entries[id] = Entry(replace(remark, id=id), self._number, self._number)
        else:
            id = old.remark.id
            # While a finding is open, its bin only moves up.
            if old.is_open and old.remark.bin.rank < remark.bin.rank:
                remark = replace(old.remark, spots=remark.spots)
            came_back = not old.is_open and remark.origin is not Origin.MEASURED
            self._entries[id] = replace(
                old,
                remark=replace(remark, id=id),
                seen=self._number,
                is_open=True,
                regressed=old.regressed or came_back,
            )
        self._entered.add(id)

    def _twin(self, remark: Remark) -> Entry | None:
        """The critic may say which finding it repeats, but is not relied on to."""
        earlier = {
            id: entry
            for id, entry in self._entries.items()
            if id not in self._entered and entry.remark.origin is remark.origin
        }
        alike = (entry for entry in earlier.values() if _is_same(entry.remark, remark))
        return earlier.get(remark.id) or next(alike, None)


def _is_same(old: Remark, new: Remark) -> bool:
    if new.origin is Origin.MEASURED:
        return (old.kind, old.problem) == (new.kind, new.problem)
    if new.origin is Origin.ASK:
        return same_ask(old.quote, new.quote)
    if (old.kind, old.criterion) != (new.kind, new.criterion):
        return False
    one, other = (set(telling_words(remark.observation)) for remark in (old, new))
    is_alike = len(one & other) >= _ALIKE * len(one | other)
    return is_alike or new.origin is Origin.SCORE or same_ask(old.quote, new.quote)
