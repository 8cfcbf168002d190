import pytest
import torch

from eig.nn import Topology
from eig.nn.event_gcn import EventGCN


@pytest.mark.parametrize("filters", [None, 3])
def test_against_normalised_adjacency_matrices(filters):
    torch.manual_seed(0)
    nodes, edges, kinds = torch.randn(7, 4), torch.randint(5, (2, 20)), torch.randint(3, (20,))
    layer, total = EventGCN(4, filters, residual=True), 0
    if filters:
        torch.nn.init.normal_(layer.filters)
    for kind, weight in enumerate(layer.project.weight.split(4)):
        own = edges[:, kinds == kind] if filters else edges
        adjacency = torch.zeros(7, 7).index_put((own[1], own[0]), torch.tensor(1.0), accumulate=True)
        mean = adjacency / adjacency.sum(1, keepdim=True).clamp(min=1) @ nodes @ weight.T
        total = total + mean * (layer.filters[kind] if filters else 1)
    torch.testing.assert_close(layer(nodes, Topology.from_edges(7, edges, kinds, 3, "gather")), nodes + total.relu())
