"""A builder's answers to findings, and when a new round may start. No answer closes a finding."""

from skillgate.model.errors import UsageError
from skillgate.model.frozen import replace
from skillgate.model.visual import Bin, Decision, Origin
from skillgate.model.wording import listed, quoted
from skillgate.parsing.quotes import is_quote
from skillgate.tiers.visual.replies import text_of
from skillgate.tiers.visual.state import Answer, Entry, Ledger, Response
from skillgate.tiers.visual.store import Loop

_ENDINGS = {
    Decision.PASS: "passed, and the request is the same",
    Decision.STOP_PLATEAU: "made no progress, so another round is unlikely to",
    Decision.RETHINK: "needs a new direction, not another revision",
}


def respond(
    loop: Loop, id: str, answer: Answer, note: str, image: bytes | None = None, quote: str = ""
) -> None:
    ledger = loop.ledger
    if ledger.pending:
        raise UsageError(f"Round {ledger.number} is bundled. Answer once it has been reviewed.")
    open_entries = {entry.remark.id: entry for entry in ledger.entries if entry.is_open}
    entry = open_entries.get(id.upper())
    if entry is None:
        known = f"The open ones are {listed(open_entries, 20)}." if open_entries else "None is."
        raise UsageError(f"{quoted(id)} is not an open finding. {known}")
    if not note.strip():
        raise UsageError("Say in `--note` what you did, or why you did not.")
    response = Response(answer, text_of(note, 500), len(ledger.rounds))
    if answer is Answer.DISPUTED:
        if image is None:
            raise UsageError("A dispute needs `--image`, a picture that shows the critic is wrong.")
        response = replace(response, image=loop.keep(image))
    if answer is Answer.WONT_FIX:
        if not is_quote(quote, ledger.brief.words):
            raise UsageError("`wont-fix` needs `--quote`: the request's words that call for it.")
        response = replace(response, quote=text_of(quote, 300))
    answered = replace(entry, response=response)
    entries = tuple(answered if each is entry else each for each in ledger.entries)
    loop.save(replace(ledger, entries=entries))


def unanswered(ledger: Ledger) -> list[str]:
    return [entry.remark.id for entry in ledger.entries if _awaits_answer(entry)]


def why_no_round(ledger: Ledger) -> str:
    """Empty if a round may be bundled."""
    if ledger.pending or not ledger.rounds or ledger.number in ledger.forced:
        return ""
    last = ledger.rounds[-1]
    if last.decision in _ENDINGS and ledger.judged_words == ledger.brief.words:
        return f"Round {last.number} {_ENDINGS[last.decision]}."
    if ledger.number > ledger.brief.max_rounds:
        return f"Round {last.number} was the last of {ledger.brief.max_rounds}."
    if waiting := unanswered(ledger):
        return f"Answer {listed(waiting, 20)} with `skillgate visual respond` first."
    return ""


def _awaits_answer(entry: Entry) -> bool:
    is_due = entry.remark.bin is Bin.MUST_FIX and entry.remark.origin is not Origin.MEASURED
    return entry.is_open and is_due and (not entry.response or entry.response.round < entry.seen)
