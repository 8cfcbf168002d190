"""CHEER against a dense reference written from the paper's equations."""

from itertools import combinations

import pytest
import torch
from torch_geometric.data import Batch

from eig.graph import GraphBuilder
from eig.models.cheer import Cheer, CheerConfig
from eig.nn.text_batch import TextBatch
from eig.text import sentence_numbers
from eig.training.causal_config import LossConfig
from eig.training.causal_task import joint_loss
from tests.builders import DEVICES, random_document

WIDTH = 6
LOSS = LossConfig(beta=0.75, tau=2, centrality=0.2, direction=0)


def reference(model, document, h, summary, within_sentences):
    """The logits and the loss of one document, by loops over nodes."""
    events, sentence = document.events, sentence_numbers(document)
    n = len(events)
    pairs = [(i, j) for i, j in combinations(range(n), 2) if not within_sentences or sentence[i] == sentence[j]]
    corefer = [[i != j and events[i].chain == events[j].chain for j in range(n)] for i in range(n)]
    tables = model.centrality
    c = h + tables.position.weight[sentence] + tables.degree.weight[[sum(row) for row in corefer]]  # equation 2
    p_central = tables.central(c).sigmoid()[:, 0]
    z = torch.stack([*(c @ model.widen.weight.T), *(torch.cat([h[i], h[j]]) for i, j in pairs)])  # equations 6, 7
    types = {(i, j): "E3_central" if p_central[j] > 0.5 else "E3" for i in range(n) for j in range(n) if corefer[i][j]}
    for k, pair in enumerate(pairs, start=n):
        types |= {(k, m): "E1" for m, other in enumerate(pairs, start=n) if len(set(pair) & set(other)) == 1}
        for i in pair:
            types[k, i] = types[i, k] = "E21" if p_central[i] > 0.5 else "E22"
    for conv, norm in zip(model.convs, model.norms, strict=True):
        gamma = torch.full((len(z), len(z)), -1e9, dtype=z.dtype)
        for cell, name in types.items():
            gamma[cell] = conv.gamma[conv.edge_types.index(name)]  # equation 8
        heads = []
        for w_q, w_k, w_v in zip(*(part.chunk(conv.heads) for part in conv.project.weight.chunk(3)), strict=True):
            alpha = (z @ w_q.T) @ (z @ w_k.T).T / len(w_q) ** 0.5  # equation 10
            heads.append(((gamma + alpha).softmax(1) * (gamma > -1e9)) @ z @ w_v.T)  # equations 9, 11, 12
        z = norm(z + torch.cat(heads, dim=1).relu())
    w_p = torch.cat([model.from_document.weight, *model.from_events.weight.chunk(2), model.from_pair.weight], dim=1)[:3]
    links = {frozenset((link.source, link.target)) for link in document.links}
    loss = -LOSS.centrality * sum(
        (p if e.central else 1 - p).log() for p, e in zip(p_central, events, strict=True)
    )  # 3
    logits = []
    for k, (i, j) in enumerate(pairs, start=n):
        logits.append(w_p @ torch.cat([summary, z[i], z[j], z[k]]) + model.from_pair.bias[:3])  # equation 4
        label = 1 if {events[i].id, events[j].id} in links else 2 * corefer[i][j]
        p = logits[-1].softmax(0)[label]
        loss = loss - (LOSS.beta if label else 1 - LOSS.beta) * (1 - p) ** LOSS.tau * p.log()  # equations 13, 14
    return logits, loss


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("backend", ["structured", "sparse", "auto"])
@pytest.mark.parametrize(
    ("shapes", "candidates"), [([[3, 4]], "all"), ([[1, 5, 2]], "sentence"), ([[2], [1], [3, 3]], "all")]
)
def test_logits_loss_and_gradients(shapes, candidates, backend, device):
    torch.manual_seed(1)
    builder = GraphBuilder(candidates=candidates)
    model = Cheer(
        CheerConfig(architecture="paper", width=None, heads=2, dropout=0, backend=backend),
        WIDTH,
        builder.edge_types,
    )
    for conv in model.convs:
        torch.nn.init.normal_(conv.gamma)
    documents = [random_document(sizes, seed) for seed, sizes in enumerate(shapes)]
    sizes = list(map(sum, shapes))
    h, summary = torch.randn(sum(sizes), WIDTH), torch.randn(len(shapes), WIDTH)

    parts = [
        reference(model, *each, candidates == "sentence")
        for each in zip(documents, h.split(sizes), summary, strict=True)
    ]
    expected_loss = sum(loss for _, loss in parts) / len(parts)
    expected_grads = torch.autograd.grad(expected_loss, list(model.parameters()))

    graph = Batch.from_data_list([builder(document, e1=False) for document in documents]).to(device)
    ranges = torch.arange(len(h)).unsqueeze(1) + torch.arange(2)
    logits = model.to(device)(graph, TextBatch(*(each.to(device) for each in (h, ranges, ranges, summary))))
    assert 0 < (logits.central > 0).sum() < len(h)
    loss = joint_loss(logits, graph, LOSS)
    found = (logits.relation, loss, torch.autograd.grad(loss, list(model.parameters())))
    expected = (torch.stack([row for rows, _ in parts for row in rows]), expected_loss, expected_grads)
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-3, check_device=False)
