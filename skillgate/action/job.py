"""What every mode starts from."""

from collections.abc import Mapping
from pathlib import Path

from skillgate.action.environment import for_vendors
from skillgate.action.inputs import Inputs, Mode, read_inputs
from skillgate.github.client import Client
from skillgate.github.event import Event, Site, read_event, read_site, read_snapshot
from skillgate.github.runner import Runner
from skillgate.model.frozen import field, frozen
from skillgate.repo.digest import fingerprint
from skillgate.repo.paths import ROOT


@frozen
class Job:
    inputs: Inputs
    site: Site
    event: Event
    workspace: Path
    runner: Runner
    client: Client | None
    """None without a token."""
    vendor_variables: Mapping[str, str] = field(repr=False)

    @property
    def suffix(self) -> str:
        """Jobs that check different folders share the comment without overwriting each other."""
        paths = sorted(self.inputs.paths)
        return "" if paths == [ROOT] else "-" + fingerprint(paths, 8)


def open_job(variables: Mapping[str, str], runner: Runner) -> Job:
    """Its inputs may be invalid. Each mode asks once it is ready to report that."""
    inputs = read_inputs(variables)
    # That mode starts on the default branch, and asks the API for its pull request.
    event = read_snapshot(variables) if inputs.mode is Mode.COMMENT else read_event(variables)
    site = read_site(variables)
    workspace = Path(variables.get("GITHUB_WORKSPACE") or ".").resolve()
    client = Client(site, inputs.token) if inputs.token else None
    return Job(inputs, site, event, workspace, runner, client, for_vendors(variables))
