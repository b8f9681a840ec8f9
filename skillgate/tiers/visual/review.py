"""A critic's reply, reduced to what can be checked against the bundle and the request."""

from collections.abc import Iterator

from skillgate.llm.prompts import (
    Json,
)
from skillgate.model.frozen import frozen, replace
from skillgate.model.visual import Ask, AskStatus, Bin, Origin, Remark, Score, Spot
from skillgate.model.wording import listed, quoted
from skillgate.parsing.quotes import holds, is_quote, plain, untouched
from skillgate.tiers.visual.citations import Citations, image_named, region_of
from skillgate.tiers.visual.replies import (
    FINDING_KINDS,
    SEVERITIES,
    number_of,
    numbers_of,
    objects_of,
    text_of,
    texts_of,
    word_of,
)
from skillgate.tiers.visual.rubrics import TASTE, criteria
from skillgate.tiers.visual.state import Brief, Bundle, Ledger, Wish

EVEN_ODDS = 0.5
_SERIOUS = ("blocker", "major")
_LESSER = ("minor", "nit")


@frozen
class Ruling:
    resolved: bool
    spots: tuple[Spot, ...]


@frozen
class Review:
    verdict: str
    first_impression: str
    summary: str
    keep: tuple[str, ...]
    asks: tuple[Ask, ...]
    remarks: tuple[Remark, ...]
    """Each has, for an id, that of the open finding which the critic says it repeats."""
    scores: tuple[Score, ...]
    rulings: dict[str, Ruling | None]
    """None where the critic could not tell, or gave no evidence."""
    wishes: tuple[Wish, ...]
    rejected: tuple[str, ...]
    is_sloppy: bool
    """So much was thrown out that the rest cannot be trusted."""
    gaps: tuple[str, ...]
    """Why it cannot support a pass. The next critic is told, so no reviewer's words are here."""


def read_review(reply: Json, ledger: Ledger, bundle: Bundle, *, attached: bool) -> Review:
    return _Reader(reply, ledger, bundle, attached).read()


def bin_of(remark: Remark, brief: Brief) -> Bin:
    """Taste and harmless additions only advise, unless the user asked for more."""
    is_taste = remark.criterion == TASTE and not (brief.bar or brief.avoid)
    is_opinion = not remark.quote and (is_taste or remark.kind == "unrequested")
    if remark.severity in _SERIOUS and not is_opinion:
        return Bin.MUST_FIX if remark.confidence >= brief.min_confidence else Bin.VERIFY
    is_worth_it = remark.severity != "nit" and remark.confidence >= EVEN_ODDS
    return Bin.POLISH if is_worth_it else Bin.IGNORED


class _Reader:
    def __init__(self, reply: Json, ledger: Ledger, bundle: Bundle, attached: bool) -> None:
        self._reply, self._ledger, self._bundle = reply, ledger, bundle
        self._brief = ledger.brief
        self._citations = Citations(bundle, None if attached else texts_of(reply.get("opened")))
        self._criteria = criteria(bundle.kinds)
        self._rejected: list[str] = []
        self._gaps: list[str] = []

    def read(self) -> Review:
        findings = self._list("findings")
        remarks = tuple(filter(None, map(self._remark, findings)))
        if skipped := self._citations.skipped:
            self._gaps.append(f"These pictures are not listed as opened: {listed(skipped, 40)}.")
        asks, scores, rulings = self._asks(), self._scores(), self._rulings()
        verdict = word_of(self._reply.get("verdict"))
        has_cause = (
            any(remark.severity in _SERIOUS for remark in remarks)
            or any(ask.status.is_unmet or ask.status is AskStatus.CANNOT_TELL for ask in asks)
            or any(not (ruling and ruling.resolved) for ruling in rulings.values())
        )
        if verdict != "pass" and not has_cause:
            self._gaps.append("The verdict is not `pass`, yet no valid finding or ask says why.")
        return Review(
            verdict=verdict,
            first_impression=text_of(self._reply.get("first_impression"), 300),
            summary=text_of(self._reply.get("summary")),
            keep=texts_of(self._reply.get("keep"))[:3],
            asks=asks,
            remarks=remarks,
            scores=scores,
            rulings=rulings,
            wishes=tuple(dict.fromkeys(filter(None, map(self._wish, self._list("requests"))))),
            rejected=tuple(self._rejected),
            is_sloppy=len(findings) > 1 and len(remarks) * 2 <= len(findings),
            gaps=tuple(dict.fromkeys(self._gaps)),
        )

    def _list(self, key: str) -> list[Json]:
        return objects_of(self._reply.get(key))

    def _is_quote(self, quote: str) -> bool:
        is_listed = any(plain(quote) == plain(ask) for ask in self._brief.asks)
        return is_listed or is_quote(quote, self._brief.words)

    def _remark(self, item: Json) -> Remark | None:
        quote, criterion = text_of(item.get("quote"), 2000), word_of(item.get("criterion"))
        confidence = number_of(item.get("confidence"))
        if confidence is not None and 2 <= confidence <= 100:
            confidence /= 100
        remark = Remark(
            id=text_of(item.get("matches_prior"), 20).upper(),
            origin=Origin.CRITIC,
            kind=word_of(item.get("kind")),
            criterion=criterion if criterion in self._criteria else "",
            severity=word_of(item.get("severity")),
            confidence=-1 if confidence is None else confidence,
            observation=text_of(item.get("observation")),
            problem=text_of(item.get("problem")),
            fix=text_of(item.get("fix")),
            quote=quote if self._is_quote(quote) else "",
            spots=self._citations.spots(item.get("evidence")),
        )
        if flaw := next(_flaws(remark), None):
            self._rejected.append(f"The finding {quoted(remark.observation)} {flaw}.")
            if remark.severity not in _LESSER:
                self._gaps.append(f"A serious finding was thrown out, because it {flaw}.")
            return None
        return replace(remark, bin=bin_of(remark, self._brief))

    def _asks(self) -> tuple[Ask, ...]:
        ruled: dict[str, Ask] = {}
        # Of two rulings on the same words, the worse stands.
        for ask in sorted(filter(None, map(self._ask, self._list("asks"))), key=_badness):
            ruled.setdefault(plain(ask.quote), ask)
        for quote in self._ledger.standing_asks:
            covering = [ask for ask in ruled.values() if holds(ask.quote, quote)]
            if not covering:
                self._gaps.append(f"The ask {quoted(quote, 300)} has no ruling.")
            if all(ask.status is AskStatus.NOT_VISUAL for ask in covering):
                ruled[plain(quote)] = Ask(quote, AskStatus.CANNOT_TELL)
        quotes = [ask.quote for ask in ruled.values()]
        if not self._brief.asks and (missed := untouched(self._brief.words, quotes)):
            parts = listed((quoted(part, 200) for part in missed), 10)
            self._gaps.append(f"No ask quotes from these parts of the request: {parts}.")
        if all(ask.status is AskStatus.NOT_VISUAL for ask in ruled.values()):
            self._gaps.append("No ask was judged from the pictures.")
        return tuple(ruled.values())

    def _ask(self, item: Json) -> Ask | None:
        quote, word = text_of(item.get("quote"), 2000), word_of(item.get("status"))
        status = AskStatus(word) if word in list(AskStatus) else AskStatus.CANNOT_TELL
        if not self._is_quote(quote):
            self._rejected.append(f"The ask {quoted(quote)} is not a quote from the request.")
            if status not in (AskStatus.MET, AskStatus.NOT_VISUAL):
                self._gaps.append("An ask that was not met does not quote the request exactly.")
            return None
        spots = self._citations.spots(item.get("evidence"))
        if not spots and status not in (AskStatus.NOT_VISUAL, AskStatus.CANNOT_TELL):
            self._gaps.append(f"The ruling on {quoted(quote, 300)} cites nothing in the render.")
            status = AskStatus.CANNOT_TELL
        return Ask(quote, status, text_of(item.get("note")), spots)

    def _scores(self) -> tuple[Score, ...]:
        scores = {}
        for item in self._list("scores"):
            name, score = word_of(item.get("criterion")), number_of(item.get("score"))
            if name in self._criteria and score is not None and 1 <= score <= 5:
                scores[name] = Score(name, int(score), text_of(item.get("change")))
        lacking = [name for name, needed in self._criteria.items() if needed and name not in scores]
        if lacking and self._brief.bar:
            self._gaps.append(f"These criteria have no score: {listed(lacking, 30)}.")
        return tuple(scores.values())

    def _rulings(self) -> dict[str, Ruling | None]:
        given = {text_of(item.get("id"), 20).upper(): item for item in self._list("prior")}
        rulings: dict[str, Ruling | None] = {}
        for remark in (entry.remark for entry in self._ledger.entries if entry.needs_ruling):
            if item := given.get(remark.id):
                status = word_of(item.get("status"))
                spots = self._citations.spots(item.get("evidence"), f"dispute-{remark.id.lower()}")
                is_ruled = spots and status in ("resolved", "still_open", "regressed")
                rulings[remark.id] = Ruling(status == "resolved", spots) if is_ruled else None
            elif remark.bin in (Bin.MUST_FIX, Bin.VERIFY):
                self._gaps.append(f"The open finding {remark.id} has no ruling.")
        return rulings

    def _wish(self, item: Json) -> Wish | None:
        name, times = image_named(item), numbers_of(item.get("window"), 2)
        if times and 0 <= times[0] < times[1]:
            return Wish(window=(times[0], times[1]))
        if name in self._bundle.left_out:
            return Wish(name)
        image = self._citations.image(name)
        if image and (box := region_of(item.get("box"), image.size)):
            return Wish(image.id, box)
        viewport = text_of(item.get("viewport"), 20)
        return Wish(viewport=viewport) if viewport else None


def _badness(ask: Ask) -> int:
    return list(AskStatus).index(ask.status)


def _flaws(remark: Remark) -> Iterator[str]:
    if remark.kind not in FINDING_KINDS or remark.severity not in SEVERITIES:
        yield "has an unknown kind or severity"
    if not 0 <= remark.confidence <= 1:
        yield "has no confidence from 0 to 1"
    if not remark.observation:
        yield "has no observation"
    if not remark.spots:
        yield "cites no picture of this render and no measurement"
    if remark.kind in ("missing", "contradicts") and not remark.quote:
        yield "does not quote the request"
