"""Few-shot prompting of an OpenAI-compatible server."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import openai

from coref.inferences.examples import (
    WRITTEN_EXAMPLES,
    format_inferences,
    format_target,
    parse_fields,
    read_examples,
)
from coref.inferences.generator import MAX_NEW_TOKENS, TOP_P, Target, distinct
from eig.document import Inferences
from eig.errors import InputError, first_line
from eig.storage import digest

SHOTS = 8
INSTRUCTION = (
    "Read the context and its event. Write five short sentences on what typically happens before that event, "
    "and five on what happens after it. Answer in the form of the examples."
)


class ServedGenerator:
    """One request a target, so that each paid reply is stored at once.

    Args:
        url: The server's base address, such as ``http://localhost:8080/v1``. ``OPENAI_API_KEY`` is its key.
        model: The model's name on that server.
        examples: A file whose first eight examples are the shots.
    """

    batch_size = 1

    def __init__(
        self,
        url: str,
        model: str,
        *,
        examples: Path | None = None,
        max_tokens: int = MAX_NEW_TOKENS,
        timeout: float = 120,
        retries: int = 2,
    ) -> None:
        self._url = url
        self._client = openai.OpenAI(
            base_url=url,
            api_key=os.environ.get("OPENAI_API_KEY") or "none",
            timeout=timeout,
            max_retries=retries,
        )
        self._options: dict[str, Any] = {"model": model, "top_p": TOP_P, "max_tokens": max_tokens}
        self._shots: list[Any] = [{"role": "system", "content": INSTRUCTION}]
        for target, inferences in read_examples(examples or WRITTEN_EXAMPLES)[:SHOTS]:
            self._shots.append({"role": "user", "content": format_target(target)})
            self._shots.append({"role": "assistant", "content": format_inferences(inferences)})
        # A higher token limit does not change a reply that was whole, so it is no part of the key.
        self.key: str | None = digest("served", url, model, TOP_P, self._shots)

    def __call__(self, targets: Sequence[Target]) -> list[Inferences]:
        return [self._ask(target) for target in targets]

    def _ask(self, target: Target) -> Inferences:
        place = f"{self._url}: for the event {target.event!r} in {target.context[:60]!r}"
        messages: list[Any] = [*self._shots, {"role": "user", "content": format_target(target)}]
        try:
            reply = self._client.chat.completions.create(messages=messages, **self._options)
        except openai.APIError as error:
            raise InputError(f"{place}, the request failed: {first_line(error)}") from None
        if not getattr(reply, "choices", None):
            raise InputError(f"{place}, the reply is empty")
        choice = reply.choices[0]
        if choice.message.refusal or choice.finish_reason == "content_filter":
            raise InputError(f"{place}, the model refused: {choice.message.refusal or 'content filter'}")
        if choice.finish_reason == "length":
            raise InputError(
                f"{place}, the reply was cut off at {self._options['max_tokens']} tokens; raise --max-tokens"
            )
        text = (choice.message.content or "").strip()
        if not text:
            raise InputError(f"{place}, the reply is empty")
        fields = parse_fields(text)
        inferences = Inferences(before=distinct(fields.get("before", [])), after=distinct(fields.get("after", [])))
        if not inferences.before or not inferences.after:
            raise InputError(f"{place}, the reply lacks a Before: or an After: part: {text[:80]!r}")
        return inferences
