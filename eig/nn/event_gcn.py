"""The layers without attention that CHEER's section 3.6 names as its special cases."""

import torch
from torch import Tensor, nn
from torch_geometric.utils import scatter

from eig.nn.topology import Topology


class EventGCN(nn.Module):
    r"""The mean of the neighbours' :math:`z_j W`, as in RichGCN, with a residual connection.

    With ``filters``, as in DSGCN, it is a sum of such means, one for each edge type :math:`k`, each with its own
    :math:`W_k` and a learned filter :math:`\alpha_k` over the channels.
    """

    def __init__(self, channels: int, filters: int | None, residual: bool) -> None:
        super().__init__()
        self.residual, self.count = residual, filters or 1
        self.project = nn.Linear(channels, self.count * channels, bias=False)
        self.filters = nn.Parameter(torch.ones(filters, channels)) if filters else None

    def forward(self, nodes: Tensor, topology: Topology) -> Tensor:
        (source, target), kind = topology.edge_index, topology.edge_type % self.count
        senders, source = source.unique(return_inverse=True)
        values = self.project(nodes[senders]).unflatten(1, (self.count, -1))
        if self.filters is not None:
            values = values * self.filters
        slot = target * self.count + kind
        messages = values[source, kind] / slot.bincount()[slot].unsqueeze(1)
        out = scatter(messages, target, dim_size=len(nodes)).relu()
        return out + nodes if self.residual else out
