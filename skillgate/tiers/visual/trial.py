"""One case of one skill: its first round, which is judged, and what follows only to inform."""

from dataclasses import asdict
from pathlib import Path
from tempfile import mkdtemp

from skillgate.agents import Files, Task
from skillgate.agents.workspace import write_files
from skillgate.llm.cache import key_of
from skillgate.model.frozen import replace
from skillgate.model.visual import Bin, Comparison, Decision, Picture, Preference, Round
from skillgate.model.wording import quoted
from skillgate.repo.evals.visual import VisualCase
from skillgate.repo.export import export
from skillgate.repo.skill_folder import SkillFolder
from skillgate.tiers.session import Session
from skillgate.tiers.visual import builder, pictures, rounds
from skillgate.tiers.visual.capture import Capture, CaptureRequest, RefusedError, capture
from skillgate.tiers.visual.cases import capture_request, usable_cases
from skillgate.tiers.visual.critic import Critic
from skillgate.tiers.visual.pick import PickDecision, pick
from skillgate.tiers.visual.scout import scout
from skillgate.tiers.visual.state import Brief, Bundle, Pattern, Role
from skillgate.tiers.visual.store import Loop

_REPORTED_PICTURES = 4
_GOES_ON = (Decision.REVISE, Decision.RETHINK)


class Trial:
    def __init__(self, case: VisualCase, skill: SkillFolder, session: Session, scratch: Path):
        self.case, self.skill = case, skill
        self._session, self._scratch = session, scratch
        self._critic = Critic(session.client, session.settings.models.critic, session.cache)
        references = [builder.read_file(skill, path) for path in case.references]
        for path, data in zip(case.references, references, strict=True):
            pictures.opened(data, quoted(skill.relative(path)))
        self.loop = Loop.start(self._new_folder(), self._brief(), references)
        self.first: Capture | None = None
        """Round one's capture, if there was anything to capture."""
        self.pictures: tuple[Picture, ...] = ()
        self.comparison: Comparison | None = None
        self.notes: list[str] = []
        self.cost = 0.0
        self._first_folder = self.loop.folder
        self._built: Files = {}

    @property
    def rounds(self) -> tuple[Round, ...]:
        ledger = self.loop.ledger
        undecided = ledger.pending and ledger.pending.outcome
        return (*ledger.rounds, undecided) if undecided else ledger.rounds

    def play_first_round(self) -> None:
        self._first_folder, self.first = self._play(self._task(self.skill))
        if self.first:
            self.notes += self.first.notes
            self.pictures = self._pictures_of_round_one(self.first)

    def revise(self) -> None:
        """A committed page has no builder, and an ask that cannot be seen has no remedy."""
        while self.rounds and (last := self.rounds[-1]).decision in _GOES_ON:
            first = self._task(self.skill)
            if first is None or not last.binned(Bin.MUST_FIX):
                return
            _, found = self._play(builder.revision_task(first, self._built, self.loop, last))
            if found and found.spoilt and not found.blocking:
                self.notes.append(f"A blocked request spoilt round {last.number + 1}.")
                return

    def compare(self, base: SkillFolder) -> None:
        if self.first and not self.first.spoilt:
            self.comparison = self._comparison(base, self.first)

    def _play(self, task: Task | None) -> tuple[Path, Capture | None]:
        name = self.loop.unused("capture")
        folder = self.loop.folder / name
        if task:
            self._built = builder.build(task, self._session, must_load=not self.rounds)
        try:
            request = self._request(self.skill, self.case, self._built)
            found = capture(request, folder)
        except RefusedError as error:
            reason = error.reason.replace(str(self._scratch), "")
            rounds.fail_round(self.loop, f"Nothing could be rendered: {reason}.")
            return folder, None
        if found.blocking or not found.spoilt:
            rounds.open_round(self.loop, name, request)
            if self.loop.ledger.pending:
                rounds.review_round(self.loop, self._critic)
        return folder, found

    def _task(self, skill: SkillFolder) -> Task | None:
        if self.case.source:
            return None
        brief = self.loop.ledger.brief
        return builder.first_task(self.case, self.skill, skill, brief, self._session)

    def _request(self, skill: SkillFolder, origin: VisualCase, built: Files) -> CaptureRequest:
        folder, hosts = self._new_folder(), self._session.settings.visual.allowed_hosts
        if origin.source:
            export(skill.tree, [origin.root, origin.source], folder)
            return capture_request(self.case, folder / origin.source, folder / origin.root, hosts)
        write_files(folder, built)
        if not (folder / origin.output).exists():
            raise RefusedError(f"the agent did not make {quoted(origin.output)}")
        return capture_request(self.case, folder / origin.output, folder, hosts)

    def _comparison(self, base: SkillFolder, head: Capture) -> Comparison:
        task, origin = self._task(base), self.case
        if task is None:
            twins = (c for c in usable_cases(base).cases if c.id == origin.id and c.source)
            if (twin := next(twins, None)) is None:
                return Comparison(Preference.NOT_COMPARED, "The base has no such page or clip.")
            origin = twin
        elif task == self._task(self.skill):
            return Comparison(Preference.IDENTICAL, "The skill's own files have not changed.")
        built = builder.build(task, self._session) if task else {}
        folder = self.loop.folder / "base"
        try:
            before = capture(self._request(base, origin, built), folder)
        except RefusedError:
            return Comparison(Preference.HEAD, "The base gave nothing to render.", clear=True)
        is_same = _pixels(before, folder) == _pixels(head, self._first_folder)
        if is_same and before.blocking == head.blocking:
            return Comparison(Preference.IDENTICAL, "The two renders have the same pixels.")
        shown = _pictures(before, folder, {picture.id for picture in self.pictures})
        return replace(self._preference(before, head, folder), pictures=shown)

    def _preference(self, base: Capture, head: Capture, base_folder: Path) -> Comparison:
        if base.spoilt:
            return Comparison(Preference.NOT_COMPARED, "A blocked request spoilt the base.")
        if base.blocking and head.blocking:
            return Comparison(Preference.NEITHER, "Both have a measured defect.")
        if base.blocking or head.blocking:
            better = Preference.HEAD if base.blocking else Preference.BASE
            return Comparison(better, "Only the other has a measured defect.", clear=True)
        picked = pick(self.loop, [base_folder, self._first_folder], self._critic)
        if picked.decision is PickDecision.STOP_PICK_UNRELIABLE:
            return Comparison(Preference.NOT_COMPARED, picked.why)
        sides = {0: Preference.BASE, 1: Preference.HEAD, None: Preference.NEITHER}
        return Comparison(sides[picked.winner], picked.why, picked.clear)

    def _pictures_of_round_one(self, found: Capture) -> tuple[Picture, ...]:
        remarks = self.rounds[0].remarks if self.rounds else ()
        cited = {spot.image for remark in remarks for spot in remark.spots}
        shown = list(_pictures(found, self._first_folder, cited))
        ledger = self.loop.ledger
        bundle: Bundle | None = ledger.pending.bundle if ledger.pending else ledger.bundles.get(1)
        for image in bundle.images if bundle else ():
            is_wanted = image.id in cited or image.role is Role.REFERENCE
            if bundle and is_wanted and not found.artefact(image.id):
                data = (self.loop.folder / bundle.folder / image.file).read_bytes()
                shown.append(pictures.for_report(image.id, image.caption, data))
        return tuple(shown)

    def _brief(self) -> Brief:
        case, session = self.case, self._session
        settings = session.settings.visual
        brief = Brief(
            case.request,
            kinds=(case.kind,) if case.kind else (),
            asks=case.asks,
            max_rounds=settings.rounds,
            min_confidence=settings.min_confidence,
            bar=settings.bar,
            max_images=settings.max_images,
        )
        if not settings.unslop:
            return brief
        key = key_of(session.settings.models.grader, case.request)
        avoid = session.cache.get("visual-scout", key, _patterns)
        if avoid is None:
            avoid = scout(session.client, brief)
            session.cache.put("visual-scout", key, [asdict(pattern) for pattern in avoid])
        return replace(brief, avoid=avoid)

    def _new_folder(self) -> Path:
        return Path(mkdtemp(dir=self._scratch))


def _patterns(saved: list[dict[str, str]]) -> tuple[Pattern, ...]:
    return tuple(
        Pattern(e["name"], e["looks"], e["why"], e["instead"], tuple(e["sources"])) for e in saved
    )


def _pixels(found: Capture, folder: Path) -> list[bytes]:
    return [(folder / artefact.file).read_bytes() for artefact in found.images]


def _pictures(found: Capture, folder: Path, wanted: set[str]) -> tuple[Picture, ...]:
    """Those that are wanted, and the few that show most."""
    leading = sorted(found.images, key=lambda each: each.priority)[:_REPORTED_PICTURES]
    return tuple(
        pictures.for_report(each.id, each.caption, (folder / each.file).read_bytes())
        for each in found.images
        if each.id in wanted or each in leading
    )
