"""The same layer in every implementation: equal graph, inputs and projection weights, and no edge-type bias."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any

import torch
from harness import free_bytes
from torch import Tensor
from torch.nn.functional import gelu, scaled_dot_product_attention
from torch_geometric import typing as pyg
from torch_geometric.data import Batch, HeteroData
from torch_geometric.nn import HGTConv, TransformerConv

from eig import Document, Event
from eig.graph import GraphBuilder
from eig.graph.pairs import pair_events, with_e1
from eig.nn import EIGConv, Topology

HEADS = 4
OWN = ("default", "structured", "sparse", "sparse_torch_scatter")
STOCK = ("transformer_conv", "transformer_conv_compiled", "hgt_conv", "masked_sdpa")
Layer = Callable[[Tensor], Tensor]


def complete_graph(events: int) -> HeteroData:
    """All pairs of ``events`` events, of which every fifth is in one chain."""
    marks = [
        Event(start=2 * at, end=2 * at + 1, chain=None if at % 5 else "c", central=at == 0) for at in range(events)
    ]
    return GraphBuilder()(Document(text="x " * events, events=marks), e1=False)


@contextmanager
def torch_scatter(enabled: bool) -> Iterator[None]:
    installed, pyg.WITH_TORCH_SCATTER = pyg.WITH_TORCH_SCATTER, enabled
    try:
        yield
    finally:
        pyg.WITH_TORCH_SCATTER = installed


class Arena:
    """Builds each contender for one batch of graphs. Index structures are made outside the timed call, for all."""

    def __init__(self, graphs: Iterable[HeteroData], channels: int, device: torch.device, bf16: bool = False) -> None:
        torch.manual_seed(0)
        self.graph = Batch.from_data_list(list(graphs)).to(device)
        self.channels, self.device, self.bf16 = channels, device, bf16
        self.conv = EIGConv(channels, channels, heads=HEADS, act=None, residual=False).to(device)
        self.x = torch.randn(self.graph.num_nodes, channels, device=device, requires_grad=True)
        self.pull = torch.randn_like(self.x, dtype=torch.bfloat16 if bf16 else None)
        sizes = pair_events(self.graph).flatten().bincount()
        self.edges = self.graph.num_edges + int((sizes * (sizes - 1)).sum())
        self._layers: dict[str, tuple[Layer, list[Tensor]]] = {}

    @property
    def flops(self) -> int:
        """Forward and backward: the three projections, and two products for each edge. Recomputation is not counted."""
        return 3 * (6 * len(self.x) * self.channels**2 + 4 * self.edges * self.channels)

    def obstacle(self, name: str) -> str | None:
        """Why a contender cannot run here, if it cannot."""
        if name == "sparse_torch_scatter" and (not pyg.WITH_TORCH_SCATTER or self.device.type == "cuda"):
            return (
                "the fused kernels use no scatter" if self.device.type == "cuda" else "torch-scatter is not installed"
            )
        needed = 48 * self.x.numel()
        if name == "masked_sdpa":
            needed += 4 * len(self.x) ** 2 * (1 + HEADS * (self.device.type == "cuda"))
        elif name in STOCK:
            needed += 36 * self.edges * self.channels
        elif name.startswith("sparse"):
            needed += 140 * self.edges
        return f"would need about {needed / 2**30:.0f} GiB" if needed > 0.8 * free_bytes(self.device) else None

    def run(self, name: str, backward: bool) -> Tensor:
        if name not in self._layers:
            self._layers[name] = self._build(name)
        layer, weights = self._layers[name]
        # Stock layers keep whatever is installed.
        with torch_scatter(name != "sparse" and pyg.WITH_TORCH_SCATTER), torch.set_grad_enabled(backward):
            with torch.autocast(self.device.type, torch.bfloat16, enabled=self.bf16):
                out = layer(self.x)
            if backward:
                torch.autograd.grad(out, [self.x, *weights], self.pull, allow_unused=True)
        return out.detach()

    def check(self, name: str) -> None:
        expected = gelu(self._expected) if name == "hgt_conv" else self._expected  # HGTConv always applies it
        error = float((self.run(name, False).float() - expected).norm() / expected.norm())
        if not error < (3e-2 if self.bf16 else 1e-4):
            raise SystemExit(f"{name} disagrees with the structured back end: relative error {error:.2g}")

    @cached_property
    def _expected(self) -> Tensor:
        return self.run("structured", False).float()

    @cached_property
    def _edge_index(self) -> Tensor:
        return Topology.from_graph(self.graph, self.conv.edge_types, "sparse").edge_index

    def _build(self, name: str) -> tuple[Layer, list[Tensor]]:
        if name in OWN:
            backend: Any = "auto" if name == "default" else name.partition("_")[0]
            topology = Topology.from_graph(self.graph, self.conv.edge_types, backend)
            return partial(self.conv, edges=topology), list(self.conv.parameters())
        if name == "masked_sdpa":
            return self._masked_sdpa(), [self.conv.project.weight]
        return self._hgt_conv() if name == "hgt_conv" else self._transformer_conv(name.endswith("compiled"))

    def _masked_sdpa(self) -> Layer:
        nodes = len(self.x)
        mask = self.pull.new_full((nodes, -(-nodes // 16) * 16), -torch.inf)[:, :nodes]  # GPU kernels want aligned rows
        mask[self._edge_index[1], self._edge_index[0]] = 0

        def layer(x: Tensor) -> Tensor:
            parts = self.conv.project(x).view(1, nodes, 3, HEADS, -1).unbind(2)
            out = scaled_dot_product_attention(*(part.transpose(1, 2) for part in parts), mask)
            return out.transpose(1, 2).reshape(nodes, -1)

        return layer

    @torch.no_grad()
    def _transformer_conv(self, compiled: bool) -> tuple[Layer, list[Tensor]]:
        conv = TransformerConv(self.channels, self.channels // HEADS, HEADS, root_weight=False, bias=False).to(
            self.device
        )
        for linear, weight in zip(
            (conv.lin_query, conv.lin_key, conv.lin_value), self.conv.project.weight.chunk(3), strict=True
        ):
            linear.weight.copy_(weight)
        layer = torch.compile(conv, dynamic=True) if compiled else conv
        return partial(layer, edge_index=self._edge_index), list(conv.parameters())

    @torch.no_grad()
    def _hgt_conv(self) -> tuple[Layer, list[Tensor]]:
        """Its maps for each relation, and its output map, cannot be left out: they are set to the identity."""
        graph = with_e1(self.graph.clone())
        conv = HGTConv(self.channels, self.channels, graph.metadata(), HEADS).to(self.device)
        query, key, value = self.conv.project.weight.chunk(3)
        for name in graph.node_types:
            conv.kqv_lin.lins[name].weight.copy_(torch.cat([key, query, value]))
            conv.kqv_lin.lins[name].bias.zero_()
            conv.out_lin.lins[name].weight.copy_(torch.eye(self.channels))
            conv.out_lin.lins[name].bias.zero_()
            conv.skip[name].fill_(30)
        for relation in (conv.k_rel, conv.v_rel):
            relation.weight.copy_(torch.eye(self.channels // HEADS))
        sizes, edges = {name: graph[name].num_nodes for name in ("event", "pair")}, graph.edge_index_dict

        def layer(x: Tensor) -> Tensor:
            out = conv(dict(zip(sizes, x.split(list(sizes.values())), strict=True)), edges)
            return torch.cat([out[name] for name in sizes])

        return layer, list(conv.parameters())
