"""What an encoder makes of a text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import torch
from safetensors.torch import load, save
from torch import Tensor

from eig.document import Event, Span
from eig.nn.token_attention import TokenAttention


@dataclass(frozen=True)
class TokenStates:
    """
    Attributes:
        states: ``[T, F]``, a vector for each token.
        offsets: ``[T, 2]``, each token's characters. An event marker has none: its start is its end.
        summary: ``[F]``, the state of the token that opens each window, averaged.
        markers: ``[n]``, the token that opens each event, where events were marked.
        attention: Between nearby tokens, where the encoder was asked for it.
    """

    states: Tensor
    offsets: Tensor
    summary: Tensor
    markers: Tensor | None = None
    attention: TokenAttention | None = None

    def ranges(self, events: Sequence[Event]) -> Tensor:
        """``[n, 2]``: the tokens that stand for each event, the end excluded, and at least one."""
        if self.markers is not None:
            return torch.stack([self.markers, self.markers + 1], dim=1)
        return self.covering([event.pieces[0] for event in events])

    def covering(self, characters: Sequence[Span]) -> Tensor:
        spans = torch.tensor(characters, dtype=torch.long).view(-1, 2)
        starts, ends = self.offsets.T.contiguous()
        first = torch.searchsorted(ends, spans[:, 0].contiguous(), right=True).clamp(max=len(ends) - 1)
        stop = torch.searchsorted(starts, spans[:, 1].contiguous())
        return torch.stack([first, stop.maximum(first + 1)], dim=1)

    @classmethod
    def joined(cls, parts: Sequence[Self], starts: Sequence[int]) -> Self:
        """The states of a text, from those of its passages and the characters at which they start."""
        return cls(
            torch.cat([part.states for part in parts]),
            torch.cat([part.offsets + start for part, start in zip(parts, starts, strict=True)]),
            torch.stack([part.summary for part in parts]).mean(0),
            attention=TokenAttention.joined([part.attention for part in parts]),
        )

    def compact(self) -> Self:
        """In half precision on the CPU. Fresh states are rounded too, so that a cache changes no result."""
        attention = self.attention and self.attention.to("cpu")
        return type(self)(self.states.half().cpu(), self.offsets, self.summary.half().cpu(), self.markers, attention)

    def to_bytes(self) -> bytes:
        fields = vars(self) | (self.attention._asdict() if self.attention else {})
        return save({name: each.contiguous() for name, each in fields.items() if isinstance(each, Tensor)})

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        fields: dict[str, Any] = load(data)
        attention = TokenAttention(fields.pop("levels"), fields.pop("reach")) if "levels" in fields else None
        return cls(**fields, attention=attention)
