"""The model client. One serves a whole run, from any number of threads."""

import math
import os
import random
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from skillgate.config.sections.models import ModelsSettings
from skillgate.llm.attempt import LATE, Failure, attempt
from skillgate.llm.budget import Budget, Reservation
from skillgate.llm.ceiling import anthropic_ceiling
from skillgate.llm.images import Image, content_of
from skillgate.llm.keys import Environment, Secret, anthropic_key, first_key
from skillgate.llm.outcomes import Fault, Invalid
from skillgate.llm.prices import Usage, price_of
from skillgate.llm.providers import TOKEN_VARIABLES, connect
from skillgate.llm.reply import Block, Reply
from skillgate.model.frozen import replace

_WEB_SEARCH = {"type": "web_search_20250305", "name": "web_search"}
_MAX_PAUSES = 5
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.5, 60


class ModelClient:
    """Making one raises MissingKeyError if there is no key; `key` comes before the variable.

    A call returns a Reply, which may be `invalid`. It raises BadKeyError, BadRequestError or
    BudgetSpentError, all of them CannotFinishErrors, when going on is pointless.
    """

    def __init__(
        self,
        settings: ModelsSettings,
        budget: Budget,
        key: Secret | None = None,
        environ: Mapping[str, str] | None = None,
    ) -> None:
        self.settings = settings
        self.budget = budget
        self.environ = Environment(os.environ if environ is None else environ)
        if settings.provider == "anthropic":
            self.key = anthropic_key(self.environ, key)
        else:
            self.key = first_key(self.environ, TOKEN_VARIABLES[settings.provider])
        self._sdk = connect(settings, self.key, self.environ)

    def ask_json(
        self,
        model: str,
        content: str | Sequence[str | Image],
        schema: Mapping[str, Any],
        *,
        system: str = "",
        max_tokens: int = 8192,
        effort: str | None = None,
    ) -> Reply:
        """One fresh call with no tools. Unless it is invalid, `value` keeps to the whole schema."""
        from anthropic import transform_schema

        # The API takes only part of JSON Schema; the rest is checked here.
        wanted = transform_schema({k: v for k, v in schema.items() if k not in ("$schema", "$id")})
        output = {"format": {"type": "json_schema", "schema": wanted}, "effort": effort}
        request = _given(
            model=model,
            system=system,
            messages=[{"role": "user", "content": content_of(content)}],
            output_config=_given(**output),
        )
        return self._send(request, max_tokens).validated(schema)

    def turn(
        self,
        model: str,
        messages: Sequence[Block],
        *,
        system: str = "",
        tools: Sequence[Block] = (),
        web_searches: int = 0,
        max_tokens: int = 8192,
        cache: bool = False,
        deadline: float | None = None,
    ) -> Reply:
        """The assistant's next message. `deadline` is a `time.monotonic` time.

        With `web_searches`, the provider may search that often; see `Reply.sources`.
        """
        whole = Reply()
        for _ in range(_MAX_PAUSES):
            # A paused turn that is about to search needs the tool, even with none left.
            searches = web_searches and max(1, web_searches - whole.usage.web_searches)
            history = [*messages, whole.as_message()] if whole.content else list(messages)
            request = _given(
                model=model,
                system=system,
                messages=_with_cache_mark(history) if cache else history,
                tools=[*tools, {**_WEB_SEARCH, "max_uses": searches}] if searches else list(tools),
            )
            part = self._send(request, max_tokens, searches, deadline)
            whole = replace(part.after(whole), content=whole.content + part.content)
            if part.stop_reason != "pause_turn":
                return whole
        return replace(whole, invalid=Invalid(Fault.TRUNCATED, "the model never ended its turn"))

    def _send(
        self, request: Block, max_tokens: int, searches: int = 0, deadline: float | None = None
    ) -> Reply:
        send = partial(attempt, self._sdk, self.key, request)
        prompt = anthropic_ceiling(request, searches)
        return self.metered(request["model"], prompt, max_tokens, deadline, send)

    def metered(
        self,
        model: str,
        prompt: Usage,
        max_tokens: int,
        deadline: float | None,
        send: Callable[[Reservation, float], Reply | Failure],
    ) -> Reply:
        """Reserve, `send` (which gets its seconds, and settles), and retry what may pass."""
        price = price_of(model, self.settings)
        end = math.inf if deadline is None else deadline
        spent = Reply(invalid=LATE)
        for number in range(self.settings.retries + 1):
            try:
                with self.budget.reserve(price, prompt, max_tokens, deadline) as held:
                    if (seconds := min(self.settings.timeout, end - time.monotonic())) <= 0:
                        held.settle(Usage())
                        raise TimeoutError
                    outcome = send(held, seconds)
            except TimeoutError:
                return replace(spent, invalid=LATE)
            spent = Reply(usage=held.usage, cost=held.cost).after(spent)
            if isinstance(outcome, Reply):
                if outcome.stop_reason == "max_tokens" and held.max_tokens < max_tokens:
                    raise self.budget.exhausted()
                return outcome.after(spent)
            spent = replace(spent, invalid=outcome.invalid)
            pause = _pause(outcome, number)
            if number == self.settings.retries or time.monotonic() + pause >= end:
                break
            time.sleep(pause)
        return spent


def _given(**fields: Any) -> Block:
    return {name: value for name, value in fields.items() if value}


def _pause(failure: Failure, number: int) -> float:
    if failure.retry_after is not None and failure.retry_after >= 0:
        return min(failure.retry_after, _LONGEST_PAUSE_SECONDS)
    return min(_FIRST_PAUSE_SECONDS * 2.0**number, _LONGEST_PAUSE_SECONDS) * random.uniform(0.5, 1)


def _with_cache_mark(messages: list[Block]) -> list[Block]:
    """Marked on the last block, which every provider takes, so the next turn reads all before."""
    *earlier, last = messages
    content = last["content"]
    *blocks, final = content_of(content) if isinstance(content, str) else content
    marked = {**final, "cache_control": {"type": "ephemeral"}}
    return [*earlier, {**last, "content": [*blocks, marked]}]
