"""The pairwise scorer (section 3.2), with each mention's work done once."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Self

import torch
from pydantic import Field, NonNegativeInt, PositiveInt, model_validator
from torch import Tensor, nn
from torch.nn.functional import embedding_bag

from coref.group import Group
from coref.inference_attention import InferenceAttention
from coref.likeness import feature_count
from coref.spans import SpanEncoder
from eig.nn import EIGConv, Topology
from eig.settings import Settings

HEADS = 2


class ScorerConfig(Settings):
    variant: Literal["baseline", "intra-span", "inter-span"] = "baseline"
    narrow: PositiveInt | None = 32
    hidden: PositiveInt = 64
    dropout: float = Field(default=0.3, ge=0, lt=1)
    features: Literal["none", "trigger", "context"] = "context"
    layers: NonNegativeInt = 0

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.layers and self.hidden % HEADS:
            raise ValueError(f"hidden must be a multiple of {HEADS}")
        return self


class Scored(NamedTuple):
    logits: Tensor  # [P]
    weights: Tensor | None  # [P, 2, 2, 5]: over the first and the second mention's before and after inferences


class Scorer(nn.Module):
    """A two-layer perceptron over equation 3, plus the product of the two mentions, as in the authors' code.

    Its first layer is kept in blocks, so all but the product is computed once for each mention, and not for
    each pair. ``features`` adds similarities to its input, and ``layers`` of :class:`EIGConv` follow it.
    """

    def __init__(
        self, config: ScorerConfig, layer_channels: int, encoder_layers: int, edge_names: Sequence[str]
    ) -> None:
        super().__init__()
        self.config, self.edge_names = config, tuple(edge_names)
        self.spans = SpanEncoder(layer_channels, config.narrow)
        channels, hidden = self.spans.channels, config.hidden
        self.attention = None if config.variant == "baseline" else InferenceAttention(channels)
        self.dropout = nn.Dropout(config.dropout)
        self.from_mentions = nn.Linear(channels, 2 * hidden, bias=False)
        self.from_product = nn.Linear(channels, hidden)
        self.from_inferences = nn.ModuleList(
            nn.Linear(channels, 2 * hidden, bias=False) for _ in range(2 if self.attention else 0)
        )
        self.from_features = None
        if config.features != "none":
            self.from_features = nn.Linear(
                feature_count(encoder_layers, config.features == "context"), hidden, bias=False
            )
            nn.init.normal_(self.from_features.weight)
        self.convs = nn.ModuleList(EIGConv(hidden, hidden, edge_names, heads=HEADS) for _ in range(config.layers))
        self.norms = nn.ModuleList(nn.LayerNorm(hidden) for _ in range(config.layers))
        self.head = nn.Sequential(nn.Linear(hidden, hidden), nn.ReLU(), nn.Linear(hidden, 1))

    def forward(self, group: Group, chosen: Tensor | None = None) -> Scored:
        """Score the group's pairs, or those at the positions ``chosen``. Graph layers need all of them."""
        device = self.from_product.weight.device
        rows = slice(None) if chosen is None else chosen
        needed, pairs = torch.arange(group.graph["event"].num_nodes), group.graph["pair"].events[rows]
        if chosen is not None:
            needed, pairs = pairs.unique(return_inverse=True)
        first, second = pairs.to(device).T.contiguous()
        mentions = self.dropout(self.spans(group.mentions.select(needed, device)))
        as_first, as_second = self.from_mentions(mentions).chunk(2, dim=1)
        hidden = self.from_product(mentions.index_select(0, first) * mentions.index_select(0, second))
        hidden = hidden + as_first.index_select(0, first) + as_second.index_select(0, second)
        if self.from_features and group.features is not None:
            hidden = hidden + self.from_features(group.features[rows].to(device) - 0.5)
        weights = None
        if self.attention:
            commonsense, weights = self._commonsense(
                self.attention, mentions, *self.inferences(group, needed), first, second
            )
            hidden = hidden + commonsense
        hidden = hidden.relu()
        if self.convs:
            topology = Topology.from_graph(group.graph, self.edge_names).to(device)
            nodes = torch.cat([(as_first + as_second).relu(), hidden])
            for conv, norm in zip(self.convs, self.norms, strict=True):
                nodes = norm(conv(nodes, topology))
            hidden = nodes[len(mentions) :]
        return Scored(self.head(hidden).squeeze(1), weights)

    def inferences(self, group: Group, needed: Tensor) -> tuple[Tensor, Tensor]:
        """Equation 2: ``[M, 2, 5, D]`` for these mentions, and which of those places are filled."""
        assert group.inferences is not None and group.slots is not None
        device = self.from_product.weight.device
        slots = group.slots[needed]
        present = (slots >= 0).to(device)
        encoded = self.spans(group.inferences.select(slots[slots >= 0], device))
        return encoded.new_zeros(*slots.shape, encoded.size(1)).index_put((present,), self.dropout(encoded)), present

    def _commonsense(
        self,
        attention: InferenceAttention,
        mentions: Tensor,
        inferences: Tensor,
        present: Tensor,
        first: Tensor,
        second: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """The first layer's terms for cs_i and cs_j. It is linear, so it can be applied before or after the mixing."""
        if self.config.variant == "intra-span":
            everyone = torch.arange(len(mentions), device=mentions.device)
            weights = attention(mentions, inferences, present, everyone, everyone)
            mixed = torch.einsum("msk,mskd->smd", weights, inferences)
            before, after = (layer(side) for layer, side in zip(self.from_inferences, mixed, strict=True))
            as_first, as_second = (before + after).chunk(2, dim=1)
            return as_first[first] + as_second[second], torch.stack([weights[first], weights[second]], dim=1)
        owners = torch.stack([first, second], dim=1)
        weights = attention(mentions, inferences, present, owners.flip(1).flatten(), owners.flatten())
        # Rows by mention, then the place in equation 3, then side, then inference. cs_i mixes j's inferences.
        projected = torch.stack([layer(inferences[:, side]) for side, layer in enumerate(self.from_inferences)], dim=1)
        table = projected.unflatten(3, (2, -1)).permute(0, 3, 1, 2, 4).flatten(0, 3)
        each = present[0].numel()
        rows = (owners * 2 + owners.new_tensor([1, 0])).unsqueeze(2) * each + torch.arange(each, device=owners.device)
        mix = weights.view(len(owners), 2 * each).to(table.dtype)
        return embedding_bag(rows.flatten(1), table, mode="sum", per_sample_weights=mix), weights.unflatten(0, (-1, 2))
