"""The gate: a ledger and a review in, the next ledger out. The critic reports; this decides."""

from collections.abc import Iterable, Iterator

from skillgate.llm.prompts import (
    Json,
)
from skillgate.model.frozen import replace
from skillgate.model.visual import AskStatus, Bin, Decision, Remark, Reviewer, Round
from skillgate.model.wording import quoted
from skillgate.tiers.visual.entries import Book
from skillgate.tiers.visual.replies import SEVERITIES
from skillgate.tiers.visual.review import EVEN_ODDS, Review, read_review
from skillgate.tiers.visual.state import Entry, Ledger, Pending, Wish

_MOST_FAILURES = 2
_UNREADABLE = "The reply is not a JSON review with a `findings` list."
_SLOPPY = "Half or more of the findings were thrown out."
_SECOND_LOOK = "The critic needs a closer look before this round can be decided."


def judge(
    ledger: Ledger, pending: Pending, reply: Json | None, reviewer: Reviewer, model: str = ""
) -> Ledger:
    """`reply` is None if no review could be read from what the reviewer said."""
    outcome = Round(
        number=ledger.number,
        decision=Decision.RERUN_CRITIC,
        reviewer=reviewer,
        model=model,
        images=len(pending.bundle.images),
        looked_closer=pending.looked_closer,
    )
    if reply is None:
        return _refuse(ledger, pending, replace(outcome, reasons=(_UNREADABLE,)))
    review = read_review(reply, ledger, pending.bundle, attached=reviewer is Reviewer.CRITIC)
    outcome = replace(outcome, rejected=review.rejected)
    book = Book(ledger)
    book.enter_review(review)
    shown = [e.remark for e in book.entries if e.is_open and e.seen == ledger.number]
    # A review with gaps can still show a fault. It can never show that there is none.
    if review.is_sloppy or (review.gaps and not any(r.bin is Bin.MUST_FIX for r in shown)):
        reasons = (*[_SLOPPY] * review.is_sloppy, *review.gaps)
        return _refuse(ledger, pending, replace(outcome, reasons=reasons))
    outcome = _described(outcome, review, book.entries)
    doubts = [remark for remark in shown if remark.bin is Bin.VERIFY]
    if (review.wishes or doubts) and not pending.looked_closer:
        zooms = (Wish(spot.image, spot.box) for r in doubts for spot in r.spots[:1] if spot.box)
        wishes = tuple(dict.fromkeys([*review.wishes, *zooms]))
        waiting = replace(pending, wishes=wishes, outcome=replace(outcome, reasons=(_SECOND_LOOK,)))
        return replace(ledger, entries=book.entries, pending=waiting)
    is_hopeless = review.verdict == "rethink" and any(
        remark.bin is Bin.MUST_FIX and remark.severity == "blocker" for remark in shown
    )
    decided = _decide(ledger, outcome, book.entries, is_hopeless)
    return replace(decided, bundles={**ledger.bundles, ledger.number: pending.bundle})


def measured(ledger: Ledger, remarks: Iterable[Remark]) -> Ledger:
    """Enter a capture's defects. If one is a must-fix, that decides the round, with no critic."""
    book = Book(ledger)
    book.enter_measured(remarks := list(remarks))
    if not any(remark.bin is Bin.MUST_FIX for remark in remarks):
        return replace(ledger, entries=book.entries)
    outcome = Round(number=ledger.number, decision=Decision.REVISE, remarks=_open(book.entries))
    return _decide(ledger, outcome, book.entries, is_hopeless=False)


def is_unsettled(remark: Remark) -> bool:
    """A doubt that a closer look did not dispel, and that is too grave or likely to pass over."""
    is_weighty = remark.severity == "blocker" or remark.confidence >= EVEN_ODDS
    return remark.bin is Bin.VERIFY and is_weighty


def _refuse(ledger: Ledger, pending: Pending, outcome: Round) -> Ledger:
    """A review that is refused changes no finding."""
    failures = pending.failures + 1
    if failures >= _MOST_FAILURES:
        outcome = replace(outcome, decision=Decision.STOP_CRITIC_UNRELIABLE)
    if pending.outcome:
        outcome = replace(outcome, asks=pending.outcome.asks, remarks=pending.outcome.remarks)
    return replace(ledger, pending=replace(pending, failures=failures, outcome=outcome))


def _open(entries: Iterable[Entry]) -> tuple[Remark, ...]:
    remarks = (entry.remark for entry in entries if entry.is_open)
    return tuple(
        sorted(remarks, key=lambda r: (r.bin.rank, SEVERITIES.index(r.severity), -r.confidence))
    )


def _described(outcome: Round, review: Review, entries: Iterable[Entry]) -> Round:
    return replace(
        outcome,
        first_impression=review.first_impression,
        summary=review.summary,
        asks=review.asks,
        scores=review.scores,
        keep=review.keep,
        remarks=_open(entries),
    )


def _unseen(outcome: Round) -> Iterator[str]:
    for ask in outcome.asks:
        if ask.status is AskStatus.CANNOT_TELL:
            yield f"No picture shows whether {quoted(ask.quote, 200)} is met."
    for remark in filter(is_unsettled, outcome.remarks):
        yield f"A closer look did not settle {remark.id}: {quoted(remark.observation, 200)}."


def _decide(
    ledger: Ledger, outcome: Round, entries: tuple[Entry, ...], is_hopeless: bool
) -> Ledger:
    reasons = tuple(_unseen(outcome))
    previous = ledger.rounds[-1] if ledger.rounds else None
    still_open = {remark.id for remark in outcome.remarks}
    earlier = previous.remarks if previous else ()
    mended = [r for r in earlier if r.id not in still_open and r.bin is not Bin.IGNORED]
    blocking = len(outcome.binned(Bin.MUST_FIX)) + len(reasons)
    stop = None
    if not blocking:
        decision = Decision.SELF_PASS if outcome.reviewer is Reviewer.SELF else Decision.PASS
    else:
        decision = Decision.RETHINK if is_hopeless else Decision.REVISE
        has_gained = any(remark.bin is Bin.MUST_FIX for remark in mended)
        if outcome.number >= ledger.brief.max_rounds:
            stop = Decision.STOP_MAX_ROUNDS
        elif previous and 0 < previous.blocking <= blocking and not has_gained:
            stop = Decision.STOP_PLATEAU
    outcome = replace(
        outcome,
        decision=stop or decision,
        would_be=decision if stop else None,
        reasons=reasons,
        resolved=tuple(remark.id for remark in mended),
        blocking=blocking,
    )
    return replace(
        ledger,
        rounds=(*ledger.rounds, outcome),
        # What was ignored is reported once, and not carried on.
        entries=tuple(entry for entry in entries if entry.remark.bin is not Bin.IGNORED),
        pending=None,
        judged_words=ledger.brief.words,
    )
