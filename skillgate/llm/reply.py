"""What a call gave, and what it cost with all its attempts."""

import json
from collections.abc import Mapping
from itertools import takewhile
from typing import Any

from skillgate.llm.outcomes import Fault, Invalid
from skillgate.llm.prices import Usage
from skillgate.model.frozen import field, frozen, replace
from skillgate.model.wording import quoted, shortened

Block = dict[str, Any]

_BAD_STOPS = {
    "refusal": Invalid(Fault.REFUSAL, "the model refused to answer"),
    "max_tokens": Invalid(Fault.TRUNCATED, "the reply reached its limit of output tokens"),
    "model_context_window_exceeded": Invalid(Fault.TRUNCATED, "the model's context is full"),
    "schema_enforcement_failed": Invalid(Fault.MALFORMED, "the model could not keep to the schema"),
}
_GOOD_STOPS = ("end_turn", "tool_use", "stop_sequence", "pause_turn")


def stop_fault(stop_reason: str) -> Invalid | None:
    unknown = Invalid(Fault.MALFORMED, f"the reply ended with the reason {quoted(stop_reason)}")
    return None if stop_reason in _GOOD_STOPS else _BAD_STOPS.get(stop_reason, unknown)


@frozen
class Reply:
    content: tuple[Block, ...] = ()
    """As the API gave it, thinking included: send it back unchanged."""
    stop_reason: str = ""
    model: str = ""
    """The model that answered."""
    usage: Usage = field(default_factory=Usage)
    cost: float = 0.0
    invalid: Invalid | None = None
    value: Any = None
    """The validated JSON, where a schema was given and the reply is not invalid."""

    @property
    def text(self) -> str:
        return "".join(block["text"] for block in self.content if block["type"] == "text")

    @property
    def tool_calls(self) -> list[Block]:
        return [block for block in self.content if block["type"] == "tool_use"]

    @property
    def sources(self) -> dict[str, str]:
        """The address and title of each page that a web search really returned."""
        results = [b["content"] for b in self.content if b["type"] == "web_search_tool_result"]
        pages = [page for result in results if isinstance(result, list) for page in result]
        return {page["url"]: page.get("title", "") for page in pages}

    def as_message(self) -> Block:
        # The API refuses an empty text block, even one of its own.
        kept = [b for b in self.content if b["type"] != "text" or b["text"].strip()]
        return {"role": "assistant", "content": kept}

    def after(self, earlier: "Reply") -> "Reply":
        """This reply, also carrying the cost of an earlier attempt."""
        return replace(self, usage=self.usage + earlier.usage, cost=self.cost + earlier.cost)

    def validated(self, schema: Mapping[str, Any]) -> "Reply":
        from jsonschema import Draft202012Validator
        from jsonschema.exceptions import best_match

        if self.invalid:
            return self
        # What the model said before a search is no part of its answer.
        last = list(takewhile(lambda block: block["type"] == "text", reversed(self.content)))
        try:
            text = "".join(block["text"] for block in reversed(last))
            value = json.loads(text, parse_constant=_refuse_constant)
        except (ValueError, RecursionError):
            return replace(self, invalid=Invalid(Fault.MALFORMED, "the reply is not JSON"))
        if error := best_match(Draft202012Validator(schema).iter_errors(value)):
            detail = f"the reply breaks its schema at {error.json_path}: {error.message}"
            return replace(self, invalid=Invalid(Fault.MALFORMED, shortened(detail, 300)))
        return replace(self, value=value)


def _refuse_constant(name: str) -> None:
    raise ValueError(name)
