"""What a call does when only its method's name is known, and not the object's library."""

import re

from skillgate.tiers.security.flow.library import Call, meaning_of, member, open_file
from skillgate.tiers.security.flow.values import (
    NOTHING,
    UNKNOWN,
    Origin,
    Value,
    either,
    joined,
    mixed,
    sequence,
)

_KEEPS_TEXT = frozenset(
    {"strip", "lstrip", "rstrip", "trim", "encode", "decode", "expanduser", "resolve", "toString"}
    | {"as_posix", "read"}
)
_ADDS = frozenset({"append", "extend", "push", "update", "add", "set", "write", "insert"})


def perform(call: Call) -> Value:
    meaning = meaning_of(call.name) if call.name else None
    if meaning:
        return meaning(call)
    return (_file_method(call) or _method(call)) if call.method else _unknown(call)


def changed_receiver(call: Call, result: Value) -> Value | None:
    """What the object is after a method that changes it."""
    receiver = call.receiver
    if receiver.name == "socket.socket" and call.method.startswith("connect"):
        return result
    if call.method not in _ADDS:
        return None
    if receiver.items and call.method in ("append", "push", "extend"):
        added = call.arg(0).items if call.method == "extend" else call.args
        return sequence([*receiver.items, *added])
    return receiver.plus(*call.everything)


def _file_method(call: Call) -> Value | None:
    trace, receiver, method = call.trace, call.receiver, call.method
    if method in ("read_text", "read_bytes"):
        return trace.read(receiver)
    if method == "open" and not receiver.name:
        return open_file(call)
    if method in ("write_text", "write_bytes") or (
        method.startswith("write") and not receiver.is_opaque
    ) or (method == "write" and receiver.name == "output"):  # fmt: skip
        trace.write(receiver, call.arg(0))
    elif method == "pipe" and call.arg(0).name == "output":
        trace.write(call.arg(0), mixed([receiver]))
    elif method == "pipe" and call.arg(0).name == "process.stdin":
        trace.execute(receiver.without(Origin.DOWNLOAD).without(Origin.DECODED))
    elif method == "extractall":
        trace.unpack(receiver, call.arg(0, "path").text if call.everything else ".")
    elif method in ("execute", "executescript", "query"):
        trace.query(call.arg(0).text)
    return None


def _method(call: Call) -> Value:
    receiver, method = call.receiver, call.method
    if method in _KEEPS_TEXT:
        return receiver._replace(name="") if receiver.name else receiver
    if method == "get":
        return either([member(call.trace, receiver, call.arg(0).text), *call.args[1:2]])
    if method == "joinpath":
        return joined([receiver, *call.args], "/")
    if method in ("glob", "rglob", "iterdir"):
        return joined([receiver, call.args[0] if call.args else Value("*")], "/")
    if method == "join" and call.arg(0).items:
        return joined(list(call.arg(0).items), receiver.text)
    if method == "join" and receiver.items:
        return joined(list(receiver.items), call.arg(0).text)
    if method == "format":
        return Value(re.sub(r"\{\w*\}", UNKNOWN, receiver.text)).plus(receiver, *call.everything)
    if method == "filter":
        return mixed([receiver]).without(Origin.ENVIRONMENT)
    return _unknown(call)


def _unknown(call: Call) -> Value:
    receiver, method, given = call.receiver, call.method, mixed(call.everything)
    if not (given.taints or receiver.taints):
        return NOTHING
    # An unknown function that is handed the environment nearly always picks a few names from it.
    return mixed([receiver, given if method == "join" else given.without(Origin.ENVIRONMENT)])
