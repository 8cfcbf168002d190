"""Any Hugging Face encoder, over text of any length (CHEER, section 3.1)."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Self

import torch
from pydantic import Field, PositiveInt, field_validator, model_validator
from torch import Tensor, nn

from eig.document import Span
from eig.errors import InputError
from eig.nn.hub import load_pretrained, portable_name
from eig.nn.token_attention import TokenAttention
from eig.nn.token_states import TokenStates
from eig.nn.windows import batches_by_length, central_rows, window_starts
from eig.settings import Settings

TOKENS_PER_BATCH = 2048
MARKERS = {"<t>": "[", "</t>": "]"}  # each starts from the embedding of a known token


class EncoderConfig(Settings):
    name: str = "google-bert/bert-base-uncased"
    layers: tuple[int, ...] = Field(default=(-1,), min_length=1)
    attention: tuple[PositiveInt, ...] = ()
    context: Literal["sentence", "document"] = "sentence"
    window: int = Field(default=256, ge=8)
    step: PositiveInt = 128
    markers: bool = False
    fine_tune: bool = False

    _portable = field_validator("name")(portable_name)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.markers and self.context != "document":
            raise ValueError("markers need context: document")
        return self


class Passage(NamedTuple):
    text: str
    marked: tuple[Span, ...] = ()


class _Tokens(NamedTuple):
    ids: list[int]
    offsets: Tensor
    markers: Tensor | None


class _Window(NamedTuple):
    states: Tensor  # without the opening and closing tokens
    summary: Tensor
    attention: TokenAttention | None


class TextEncoder(nn.Module):
    """Encodes overlapping windows, and averages a token's states over the windows that hold it.

    A token's vector is the concatenation of the hidden states that ``config.layers`` names. The attention
    of the layers in ``config.attention`` is kept too, for each token from the window where it is most central.
    """

    def __init__(self, config: EncoderConfig) -> None:
        super().__init__()
        self.config = config
        self.tokenizer, model = load_pretrained(config.name)
        self.model = model.get_encoder() if model.config.is_encoder_decoder else model
        depth = model.config.num_hidden_layers
        if any(not -depth - 1 <= layer <= depth for layer in config.layers):
            raise InputError(f"encoder.layers: {config.name} has the layers 0 to {depth}")
        if max(config.attention, default=0) > depth:
            raise InputError(f"encoder.attention: {config.name} has attention in the layers 1 to {depth}")
        if config.attention:
            self.model.set_attn_implementation("eager")  # the fused kernels keep no weights
        if config.window > self.tokenizer.model_max_length:
            raise InputError(f"encoder.window: {config.name} takes {self.tokenizer.model_max_length} tokens")
        self.width = model.config.hidden_size * len(config.layers)
        self.heads = len(config.attention) and model.config.num_attention_heads * len(config.attention)
        probe = self.tokenizer("a", return_special_tokens_mask=True)
        special = probe["special_tokens_mask"]
        self._opening = probe["input_ids"][: special.index(0)]
        self._closing = probe["input_ids"][len(special) - special[::-1].index(0) :]
        self._marker_ids = self._add_markers() if config.markers else []
        self.requires_grad_(config.fine_tune)
        self.eval()

    def forward(self, passages: Sequence[Passage]) -> list[TokenStates]:
        tokenized = [self._tokenize(passage) for passage in passages]
        size = self.config.window - len(self._opening) - len(self._closing)
        starts = [window_starts(len(tokens.ids), size, self.config.step) for tokens in tokenized]
        windows = [tokens.ids[at : at + size] for tokens, own in zip(tokenized, starts, strict=True) for at in own]
        encoded = iter(self._encode(windows, [rows for own in starts for rows in central_rows(own, size)]))
        return [
            self._average(tokens, own, [next(encoded) for _ in own])
            for tokens, own in zip(tokenized, starts, strict=True)
        ]

    def _average(self, tokens: _Tokens, starts: list[int], windows: list[_Window]) -> TokenStates:
        if len(windows) == 1:
            return TokenStates(
                windows[0].states, tokens.offsets, windows[0].summary, tokens.markers, windows[0].attention
            )
        total = windows[0].states.new_zeros(len(tokens.ids), self.width)
        count = total.new_zeros(len(tokens.ids), 1)
        for start, (states, _, _) in zip(starts, windows, strict=True):
            total[start : start + len(states)] += states
            count[start : start + len(states)] += 1
        summary = torch.stack([window.summary for window in windows]).mean(0)
        attention = TokenAttention.joined([window.attention for window in windows])
        return TokenStates(total / count, tokens.offsets, summary, tokens.markers, attention)

    def _encode(self, windows: list[list[int]], attending: list[slice]) -> list[_Window]:
        rows = [torch.tensor([*self._opening, *window, *self._closing]) for window in windows]
        device = next(self.model.parameters()).device
        encoded = {}
        for batch in batches_by_length([len(row) for row in rows], TOKENS_PER_BATCH):
            ids = nn.utils.rnn.pad_sequence([rows[at] for at in batch], True, self.tokenizer.pad_token_id or 0)
            mask = torch.arange(ids.size(1)) < torch.tensor([[len(rows[at])] for at in batch])
            output = self.model(
                input_ids=ids.to(device),
                attention_mask=mask.long().to(device),
                output_hidden_states=True,
                output_attentions=bool(self.heads),
            )
            states = torch.cat([output.hidden_states[layer] for layer in self.config.layers], dim=-1)
            for row, at in enumerate(batch):
                body = slice(len(self._opening), len(rows[at]) - len(self._closing))
                weights = [output.attentions[layer - 1][row, :, body, body] for layer in self.config.attention]
                attention = TokenAttention.of(torch.cat(weights), attending[at]) if weights else None
                encoded[at] = _Window(states[row, body], states[row, 0], attention)
        return [encoded[at] for at in range(len(rows))]

    def _tokenize(self, passage: Passage) -> _Tokens:
        # A user's "[SEP]" is text, and a line end within a sentence is a space.
        plain = passage.text.translate({ord("\n"): " ", ord("\r"): " ", ord("\t"): " "})
        found = self.tokenizer(
            plain,
            add_special_tokens=False,
            return_offsets_mapping=True,
            split_special_tokens=True,
            verbose=False,
        )
        ids = found["input_ids"] or [self.tokenizer.unk_token_id or 0]
        offsets = found["offset_mapping"] or [(0, len(plain))]
        if not self._marker_ids:
            return _Tokens(ids, torch.tensor(offsets), None)
        # Sorted by place: a closing marker, then an opening one, then the token that ends after them.
        items = [(end - 0.5, 2, -1, token, (start, end)) for token, (start, end) in zip(ids, offsets, strict=True)]
        for event, (start, end) in enumerate(passage.marked):
            items.append((start, 1, event, self._marker_ids[0], (start, start)))
            items.append((end, 0, -1, self._marker_ids[1], (end, end)))
        items.sort(key=lambda item: item[:2])
        opens = sorted((item[2], at) for at, item in enumerate(items) if item[2] >= 0)
        markers = torch.tensor([at for _, at in opens], dtype=torch.long)
        return _Tokens([item[3] for item in items], torch.tensor([item[4] for item in items]), markers)

    def _add_markers(self) -> list[int]:
        first = self.model.get_input_embeddings().num_embeddings
        table = self.model.resize_token_embeddings(first + len(MARKERS), mean_resizing=False)
        like = [self.tokenizer(known, add_special_tokens=False)["input_ids"][0] for known in MARKERS.values()]
        with torch.no_grad():
            table.weight[first:] = table.weight[like]
        return list(range(first, first + len(MARKERS)))
