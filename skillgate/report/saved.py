"""A whole run as JSON, for handing to another job of the same release."""

import json
from pathlib import Path

from skillgate import __version__
from skillgate.model.codec import decode, encode
from skillgate.model.errors import UsageError
from skillgate.model.finding import Finding
from skillgate.model.frozen import frozen, replace
from skillgate.model.inputs import Inputs
from skillgate.model.limits import MIB
from skillgate.model.run import Facts
from skillgate.model.shard import MAX_SHARDS
from skillgate.report.json_text import Json
from skillgate.report.leaks import carries_credential

SAVED_RUN = "run.json"
FORMAT = 1
MAX_BYTES = 256 * MIB


@frozen
class Saved:
    facts: Facts
    inputs: Inputs | None


def saved_data(facts: Facts, inputs: Inputs | None) -> Json:
    base = facts.base and replace(
        facts.base, findings=_shareable(facts.base.findings), fixed=_shareable(facts.base.fixed)
    )
    findings, suppressed = _shareable(facts.findings), _shareable(facts.suppressed)
    facts = replace(facts, findings=findings, suppressed=suppressed, base=base)
    return {
        "format": FORMAT,
        "version": __version__,
        "facts": encode(facts),
        "inputs": encode(inputs),
    }


def read_saved(file: Path) -> Saved:
    """From `run.json`, or from a shard's JSON report, which holds the same."""
    try:
        if not file.is_file() or file.stat().st_size > MAX_BYTES:
            raise ValueError("there is no such file" if not file.is_file() else "it is too large")
        data = json.loads(file.read_bytes())
        data = data.get("saved", data)
        if "facts" not in data:
            raise ValueError("it is neither a shard's JSON report nor a `run.json`")
        if (data["format"], data["version"]) != (FORMAT, __version__):
            raise ValueError(f"it is not from this release of skillgate, {__version__}")
        inputs = None if data["inputs"] is None else decode(Inputs, data["inputs"])
        facts = decode(Facts, data["facts"])
        if facts.shard and not 1 <= facts.shard.index <= facts.shard.count <= MAX_SHARDS:
            raise ValueError("no run has the shard that it names")
        return Saved(facts, inputs)
    except (
        json.JSONDecodeError,
        UnicodeError,
        KeyError,
        TypeError,
        AttributeError,
        RecursionError,
    ):
        cause = "it is damaged or cut short"
    except (OSError, ValueError) as error:
        cause = str(error)
    raise UsageError(f"`{file}` cannot be read as a saved run: {cause}.")


def _shareable(findings: tuple[Finding, ...]) -> tuple[Finding, ...]:
    return tuple(
        replace(each, repair=None) if each.repair and carries_credential(each.repair) else each
        for each in findings
    )
