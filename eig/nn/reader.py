"""Documents through an encoder, with a frozen encoder's states cached on disk."""

from collections.abc import Sequence

import torch

from eig.document import Document, Span
from eig.nn.encoder import Passage, TextEncoder
from eig.nn.hub import weights_digest
from eig.nn.token_states import TokenStates
from eig.nn.windows import runs
from eig.progress import progress
from eig.storage import Store, cache_root, digest
from eig.text import event_sentences, sentence_spans

CACHE_VERSION = 1
CHARACTERS_PER_WRITE = 60_000


class Reader:
    """Gives each document its :class:`TokenStates`.

    Args:
        encoder: While it trains, states carry gradients and nothing is cached.
        cache: Keep states on disk, by passage, keyed on the encoder's weights and settings.
    """

    def __init__(self, encoder: TextEncoder, *, cache: bool = False) -> None:
        self.encoder = encoder
        self.key = digest(CACHE_VERSION, encoder.config.model_dump(), weights_digest(encoder.model))[:32]
        self._store = None
        if cache and not encoder.config.fine_tune:
            self._store = Store(cache_root() / "states" / f"{self.key}.sqlite")

    def __call__(
        self, documents: Sequence[Document], sentences: Sequence[list[Span]] | None = None
    ) -> list[TokenStates]:
        """Sentence context reads ``sentences``: by default those that hold events, or all if events are unknown."""
        spans = [self._spans(each, sentences[at] if sentences else None) for at, each in enumerate(documents)]
        marks = self.encoder.config.markers
        passages = [
            Passage(each.text[start:end], tuple((e.start, e.end) for e in each.events or ()) if marks else ())
            for each, own in zip(documents, spans, strict=True)
            for start, end in own
        ]
        found = iter(self.passages(passages))
        if self.encoder.config.context == "document":
            return list(found)
        return [TokenStates.joined([next(found) for _ in own], [start for start, _ in own]) for own in spans]

    def passages(self, passages: Sequence[Passage]) -> list[TokenStates]:
        if self.encoder.training and self.encoder.config.fine_tune:
            return self.encoder(passages)
        keys = {passage: digest(*passage) for passage in passages}
        stored = self._store.get(keys.values()) if self._store else {}
        states = {key: TokenStates.from_bytes(stored.pop(key)) for key in list(stored)}
        missing = sorted((each for each, key in keys.items() if key not in states), key=lambda each: len(each.text))
        for part in progress(runs([len(each.text) for each in missing], CHARACTERS_PER_WRITE), "encoding"):
            chunk = missing[part]
            with torch.no_grad():
                fresh = {keys[each]: new.compact() for each, new in zip(chunk, self.encoder(chunk), strict=True)}
            if self._store:
                self._store.put({key: new.to_bytes() for key, new in fresh.items()})
            states.update(fresh)
        return [states[keys[passage]] for passage in passages]

    def _spans(self, document: Document, chosen: Sequence[Span] | None) -> list[Span]:
        if self.encoder.config.context == "document":
            return [(0, len(document.text))]
        if chosen is None:
            chosen = sentence_spans(document) if document.events is None else event_sentences(document)
        return sorted(set(chosen)) or [(0, 0)]
