"""The rows of the Markdown report: a skill, a finding, a change."""

from collections import Counter
from collections.abc import Callable, Iterator

from skillgate.model.cached import cached_property
from skillgate.model.evidence import Loading, Loads, Power, PowerKind, RoutingResult, Unscanned
from skillgate.model.finding import Finding, Place
from skillgate.model.frozen import frozen
from skillgate.model.run import Outcome, Run, SkillResult
from skillgate.model.vocabulary import Gate, Severity, Status, Tier
from skillgate.model.wording import counted, listed
from skillgate.policy.scorecard import NOT_EVALUATED, scorecard
from skillgate.report.changes import SkillChange
from skillgate.report.gfm import code, link, output, prose, table_row
from skillgate.report.summary import LOADS_WORDS, POWER_WORDS, shown_tiers, tier_remarks, url_path

LineOf = Callable[[str, int], int | None]
"""From a judged file's line to the line that people see, if there is one."""

_SEVERITY_MARKS = {Severity.ERROR: "❌", Severity.WARNING: "⚠️", Severity.NOTE: "💬"}
_STATUS_MARKS = {Status.PASSED: "✅", Status.FAILED: "❌", Status.NOT_RUN: "➖"}
_PATH_COLUMNS = 100
_POWERS_NAMED = 10
_PROMPTS_NAMED = 3


@frozen
class Rows:
    run: Run
    blob_url: str | None
    line_of: LineOf | None

    def address(self, path: str, line: int | None = None) -> str | None:
        if not self.blob_url:
            return None
        address = f"{self.blob_url.rstrip('/')}/{url_path(path)}"
        # GitHub shows Markdown rendered, with no lines to point at, unless asked for its source.
        return f"{address}?plain=1#L{line}" if line else address

    def _line(self, place: Place) -> int | None:
        return self.line_of(place.path, place.line) if self.line_of else place.line

    def place(self, place: Place) -> str:
        line, path = self._line(place), place.path
        label = _tail(path)
        return link(code(f"{label}:{line}" if line else label), self.address(path, line))

    def _name(self, result: SkillResult) -> str:
        """Namesakes go by their folders."""
        skill = result.skill
        label = _tail(skill.path) if self._names[skill.name] > 1 else skill.name
        return code(label, _PATH_COLUMNS, in_table=True)

    @cached_property
    def _names(self) -> Counter[str]:
        return Counter(skill.name for skill in self.run.facts.skills)

    def skill(self, result: SkillResult) -> str:
        before = result.score_before
        score = (
            str(result.score) if before in (None, result.score) else f"{before} → {result.score}"
        )
        name = link(self._name(result), self.address(result.skill.entry))
        tiers = (self._tier(result, tier) for tier in shown_tiers(self.run))
        return table_row([name, *tiers, score])

    def _tier(self, result: SkillResult, tier: Tier) -> str:
        remarks = prose(tier_remarks(self.run, result, tier), 80, in_table=True)
        return f"{_STATUS_MARKS[result.tiers[tier].status]} {remarks}".rstrip()

    def finding(self, finding: Finding) -> str:
        lines = [f"- {self._headline(finding)}<br>**Fix:** {prose(finding.remedy)}"]
        lines[0] += f" ({link('source', finding.source)})" if finding.source else ""
        if finding.detail.strip():
            lines += [f"  {line}" for line in output(finding.detail).split("\n")]
        return "\n".join(lines)

    def _headline(self, finding: Finding) -> str:
        where = f"{self.place(finding.place)} · {prose(finding.rule)}"
        return f"{_SEVERITY_MARKS[finding.severity]} {where}<br>{prose(finding.message)}"

    def alert(self, finding: Finding) -> str:
        return f"> - {prose(finding.message)} {self.place(finding.place)}"

    def suppressed(self, finding: Finding) -> str:
        assert finding.suppression
        reason, place = finding.suppression.reason, finding.suppression.place
        why = link("**Reason:**", self.address(place.path, self._line(place)))
        return f"- {self._headline(finding)}<br>{why} {code(reason, 300)}"

    def fixed(self, finding: Finding) -> str:
        return f"- {code(finding.path)} · {prose(finding.rule)}<br>{prose(finding.message)}"

    def change(self, change: SkillChange) -> str:
        state = "is new" if change.added else "is removed" if change.removed else ""
        state = f"moved from {code(change.moved_from)}" if change.moved_from else state
        lead = f"- {code(change.name, 64)} {state}".rstrip()
        effects = list(self._effects(change))
        return (" · " if len(effects) == 1 else "\n  - ").join([lead, *effects])

    def _effects(self, change: SkillChange) -> Iterator[str]:
        if change.gained:
            yield f"**Gains** {_powers(change.gained, self._linked_power)}"
        if change.lost:
            yield f"Gives up {_powers(change.lost, lambda power: code(power.name, 80))}"
        for verb, rows in (("**Loses**", change.prompts_lost), ("Wins", change.prompts_won)):
            if rows:
                named = [_prompt(row) for row in rows[:_PROMPTS_NAMED]]
                named += [""] * (len(rows) - len(named))
                yield f"{verb} {counted(len(rows), 'prompt')}: {listed(named, _PROMPTS_NAMED)}"
        if change.tokens:
            yield "Tokens: " + ", ".join(map(str, change.tokens))

    def _linked_power(self, power: Power) -> str:
        return link(code(power.name, 80), self.address(power.place.path, self._line(power.place)))

    def loading(self, result: SkillResult) -> str:
        rows = self.run.facts.measured(Loading, result.skill.path)
        fine = ", ".join(row.target for row in rows if row.loads is Loads.YES)
        rest = [
            f"**{row.target}**{' (a target)' * row.targeted}: {LOADS_WORDS[row.loads]}. "
            + prose(row.reason, 200, in_table=True)
            for row in rows
            if row.loads is not Loads.YES
        ]
        return table_row([self._name(result), fine or "none", "<br>".join(rest)])

    def pillars(self, result: SkillResult) -> str:
        ratings = scorecard(self.run.facts, result).values()
        scores = (str(rating.score or NOT_EVALUATED) for rating in ratings)
        return table_row([self._name(result), *scores])

    def shortfalls(self, result: SkillResult) -> str:
        lines = [f"- {code(result.skill.name, 64)}"]
        for pillar, rating in scorecard(self.run.facts, result).items():
            if unmet := [reason.text for reason in rating.reasons if not reason.met]:
                lines.append(f"  - **{pillar.capitalize()}:** {prose(' '.join(unmet))}")
        return "\n".join(lines)

    def unscanned(self, item: Unscanned) -> str:
        return f"- {code(item.path)}: {prose(item.reason, 200)}"

    def gate(self, entry: tuple[Gate, Outcome]) -> str:
        gate, outcome = entry
        status = f"{_STATUS_MARKS[outcome.status]} {outcome.status.replace('-', ' ')}"
        return table_row([gate, status, prose(outcome.reason, 300, in_table=True)])


def _tail(path: str) -> str:
    return path if len(path) <= _PATH_COLUMNS else "…" + path[1 - _PATH_COLUMNS :]


def _powers(powers: tuple[Power, ...], name: Callable[[Power], str]) -> str:
    groups = []
    for kind in PowerKind:
        if names := [name(power) for power in powers if power.kind is kind]:
            groups.append(
                f"{POWER_WORDS[kind]}{'s' * (len(names) > 1)} {listed(names, _POWERS_NAMED)}"
            )
    return "; ".join(groups)


def _prompt(row: RoutingResult) -> str:
    prompt = code(" ".join(row.prompt.split()), 80)
    if not row.should_trigger:
        return f"{prompt} ({'no longer' if row.passed else 'now'} triggers it wrongly)"
    return f"{prompt} (to {code(row.winner, 64)})" if row.winner and not row.passed else prompt
