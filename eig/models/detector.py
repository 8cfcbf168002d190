"""The event detector: a tagger over the frozen encoder's states."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from eig.document import Document, Event, Span
from eig.errors import located
from eig.models.folder import open_model
from eig.nn.encoder import EncoderConfig
from eig.nn.text_batch import pool
from eig.nn.token_states import TokenStates
from eig.settings import Settings
from eig.text import TOKEN, sentence_spans

KIND = "detector"
OUTSIDE, BEGIN, INSIDE = range(3)


class DetectorConfig(Settings):
    width: PositiveInt = 192
    dropout: float = Field(default=0.3, ge=0, lt=1)


class DetectorSettings(Settings):
    encoder: EncoderConfig
    token_channels: PositiveInt
    model: DetectorConfig


class Words:
    """The words of some sentences of a document, with their states."""

    def __init__(self, document: Document, sentences: Sequence[Span], encoded: TokenStates) -> None:
        rows = [[word.span() for word in TOKEN.finditer(document.text, *sentence)] for sentence in sentences]
        self.spans = [span for row in rows for span in row]
        self.opens_sentence = torch.tensor([at == 0 for row in rows for at in range(len(row))], dtype=torch.bool)
        states = pool(encoded.states.float(), *encoded.covering(self.spans).unbind(1))
        self.states = nn.functional.layer_norm(states, states.shape[1:])

    def tags(self, events: Sequence[Event]) -> Tensor:
        """A discontinuous mention is tagged by its first piece."""
        starts, ends = torch.tensor(self.spans, dtype=torch.long).view(-1, 2).unbind(1)
        tags = torch.full_like(starts, OUTSIDE)
        for start, end in (event.pieces[0] for event in events):
            inside = ((starts < end) & (ends > start)).nonzero().flatten()
            tags[inside], tags[inside[:1]] = INSIDE, BEGIN
        return tags


class Detector(nn.Module):
    """Tags each word as outside, beginning or inside an event, from its state and its two neighbours'."""

    def __init__(self, settings: DetectorSettings) -> None:
        super().__init__()
        self.settings = settings
        width, dropout = settings.model.width, settings.model.dropout
        self.narrow = nn.Sequential(nn.Dropout(dropout), nn.Linear(settings.token_channels, width), nn.GELU())
        self.tagger = nn.Sequential(nn.Dropout(dropout), nn.Linear(3 * width, width), nn.GELU(), nn.Linear(width, 3))

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        saved = open_model(folder, KIND, DetectorSettings)
        detector = cls(saved.settings)
        saved.load_weights(detector)
        return detector.eval()

    def forward(self, batch: Sequence[Words]) -> Tensor:
        device = next(self.parameters()).device
        words = self.narrow(torch.cat([each.states for each in batch]).to(device))
        continues = ~torch.cat([each.opens_sentence for each in batch]).to(device).unsqueeze(1)
        return self.tagger(torch.cat([words.roll(1, 0) * continues, words, (words * continues).roll(-1, 0)], dim=1))

    def detect(self, document: Document, encoded: TokenStates) -> Document:
        """The document with the events found in all of its sentences."""
        with located(f"document {document.id!r}"):
            events = self.events(Words(document, sentence_spans(document), encoded))
            return Document.model_validate({**dict(document), "events": events})

    @torch.no_grad()
    def events(self, words: Words) -> list[Event]:
        chances = self([words]).softmax(1).cpu()
        found: list[Span] = []
        previous = -2
        for at in (chances[:, OUTSIDE] < 0.5).nonzero().flatten().tolist():
            if previous == at - 1 and chances[at, INSIDE] > chances[at, BEGIN] and not words.opens_sentence[at]:
                found[-1] = (found[-1][0], words.spans[at][1])
            else:
                found.append(words.spans[at])
            previous = at
        return [Event(start=start, end=end) for start, end in found]
