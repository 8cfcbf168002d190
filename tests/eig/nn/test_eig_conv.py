import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch_geometric.data import Batch

from eig.graph import GraphBuilder
from eig.nn import EIGConv, Topology
from eig.nn.kernels import attention, cliques
from tests.builders import DEVICES, random_document

TYPES = ("E1", "E21", "E22", "E3", "same_sentence")  # the last two often join the same events
BACKENDS = ["structured", "sparse", "dense", "gather"]
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


@pytest.fixture(autouse=True, params=["compiled", "portable"])
def _kernels(request, monkeypatch):
    """Every test runs on the C or Triton kernels, and on PyTorch's own operations."""
    if request.param == "portable":
        monkeypatch.setattr(attention, "WITH_NATIVE", False)
        monkeypatch.setattr(attention, "WITH_TRITON", False)
    elif not attention.WITH_NATIVE and not torch.cuda.is_available():
        pytest.skip("the C kernels were not built")


def batch(shapes, e1=True, **options):
    builder = GraphBuilder(TYPES, **options)
    return Batch.from_data_list([builder(random_document(sizes, seed), e1=e1) for seed, sizes in enumerate(shapes)])


GRAPHS = {
    "complete": lambda e1: GraphBuilder(TYPES)(random_document([4, 5]), e1=e1),
    "ragged": lambda e1: batch([[1, 7, 2, 3, 12, 11]], e1, candidates="sentence"),
    "bounded": lambda e1: batch([[9, 9]], e1, reach=5),
    "batched": lambda e1: batch([[3], [], [1], [2], [6, 5], [10]], e1),
    "no pairs": lambda e1: batch([[1]], e1),
}


def layer(channels=8, heads=2, **options):
    torch.manual_seed(0)
    conv = EIGConv(6, channels, TYPES, heads=heads, act="tanh", **options)
    torch.nn.init.normal_(conv.gamma)
    return conv


def by_formula(conv, x, graph):
    """One dense score matrix for each edge type, side by side under a single softmax."""
    first = {"event": 0, "pair": graph["event"].num_nodes}
    query, key, value = (part.view(len(x), conv.heads, -1) for part in conv.project(x).chunk(3, dim=1))
    scores = torch.einsum("ihd,jhd->hij", query, key) / query.size(2) ** 0.5
    terms = []
    for (source, name, target), index in graph.edge_index_dict.items():
        joined = torch.zeros(len(x), len(x), dtype=x.dtype)
        joined[index[1] + first[target], index[0] + first[source]] = 1
        terms.append(joined * (scores + conv.gamma[TYPES.index(name.removeprefix("rev_"))]).exp())
    weights = sum(terms) / sum(terms).sum(2, keepdim=True).clamp(min=1e-30)
    return torch.einsum("hij,jhd->ihd", weights, value).flatten(1).tanh() + conv.skip(x)


def with_gradients(function, conv, x):
    x = x.clone().requires_grad_()
    out = function(x)
    pull = torch.linspace(-1, 1, out.numel(), device=out.device).view_as(out).mul(50).sin()
    grads = torch.autograd.grad((out * pull).sum(), [x, conv.project.weight, conv.gamma])
    return [each.detach().cpu().double() for each in (out, *grads)]


def check(conv, listed, topology, device="cpu", tolerance=2e-4, run=None):
    x = torch.randn(topology.num_nodes, 6)
    expected = with_gradients(lambda x: by_formula(conv.double(), x, listed), conv, x.double())
    conv.float().to(device)
    found = with_gradients(lambda x: (conv if run is None else run)(x, topology.to(device)), conv, x.to(device))
    for one, other in zip(found, expected, strict=True):
        assert (one - other).norm() <= tolerance * (other.norm() + 1)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("e1", [True, False])
@pytest.mark.parametrize("name", GRAPHS)
def test_outputs_and_gradients_follow_the_formula(name, e1, backend, device):
    topology = Topology.from_graph(GRAPHS[name](e1).to(device), TYPES, backend)
    assert topology.backend == backend
    check(layer(), GRAPHS[name](True), topology, device)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("backend", ["structured", "sparse"])
@pytest.mark.parametrize(("events", "channels"), [(70, 128), (12, 768), (12, 200)])
def test_wide_heads_and_large_cliques(events, channels, backend, device):
    graph = batch([[events]], reach=34)
    check(layer(channels), graph, Topology.from_graph(graph, TYPES, backend), device)


def test_chunks_do_not_change_the_result(monkeypatch):
    monkeypatch.setattr(cliques, "CHUNK_ELEMENTS", 1)
    graph = GRAPHS["ragged"](True)
    check(layer(), graph, Topology.from_graph(graph, TYPES, "structured"))


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.lists(st.lists(st.integers(1, 5), min_size=1, max_size=3), min_size=1, max_size=3),
    st.sampled_from(["all", "sentence"]),
    st.none() | st.integers(1, 4),
)
def test_structured_back_end_takes_any_pair_set(shapes, candidates, reach):
    graph = batch(shapes, candidates=candidates, reach=reach)
    check(layer(), graph, Topology.from_graph(graph, TYPES, "structured"))


@pytest.mark.parametrize("backend", ["auto", "structured"])
@pytest.mark.parametrize("edit", ["drop", "rewire", "delete"])
def test_an_edited_e1_list_is_never_ignored(edit, backend):
    graph = GraphBuilder(TYPES)(random_document([22]))
    store = graph["pair", "E1", "pair"]
    if edit == "drop":
        store.edge_index = store.edge_index[:, ::2]
    elif edit == "rewire":
        store.edge_index[0, 0] = graph["pair"].num_nodes - 1
    else:
        del graph["pair", "E1", "pair"]
    topology = Topology.from_graph(graph, TYPES, backend)
    assert topology.backend in ("sparse", "dense")
    check(layer(), graph, topology)


def test_dictionaries_in_and_out():
    graph, conv = GRAPHS["complete"](True), layer()
    x = {name: torch.randn(graph[name].num_nodes, 6) for name in ("pair", "event")}
    out = conv(x, graph.edge_index_dict)
    expected = by_formula(conv, torch.cat([x["event"], x["pair"]]), graph)
    torch.testing.assert_close(torch.cat([out["event"], out["pair"]]), expected)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("backend", BACKENDS)
def test_scores_far_past_the_range_of_exp(backend, device):
    graph, conv = GRAPHS["ragged"](True).to(device), layer().to(device)
    x = torch.randn(graph.num_nodes, 6, device=device) * 30
    found, expected = (
        with_gradients(lambda x, each=each: conv(x, Topology.from_graph(graph, TYPES, each)), conv, x)
        for each in (backend, "gather")
    )
    assert all(each.isfinite().all() for each in found)
    torch.testing.assert_close(found[0], expected[0], atol=2e-2, rtol=1e-3)


def test_unknown_types_and_nodes_are_refused():
    graph = GRAPHS["complete"](True)
    with pytest.raises(ValueError, match="'same_sentence'"):
        Topology.from_graph(graph, TYPES[:-1])
    graph["event", "E3", "event"].edge_index = torch.tensor([[0], [9]])
    with pytest.raises(ValueError, match="'E3' names a node"):
        Topology.from_graph(graph, TYPES)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("backend", ["structured", "sparse", "dense"])
def test_bf16_autocast(backend, device):
    graph, conv = GRAPHS["ragged"](True), layer(32)

    def mixed(x, topology):
        with torch.autocast(device, torch.bfloat16):
            return conv(x, topology)

    check(conv, graph, Topology.from_graph(graph, TYPES, backend), device, tolerance=5e-2, run=mixed)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("backend", ["structured", "sparse"])
def test_compiles_as_one_graph(backend, device):
    torch.compiler.reset()
    conv = layer()
    compiled = torch.compile(conv, fullgraph=True, backend="inductor" if device == "cuda" else "aot_eager")
    for name in ("ragged", "bounded"):
        graph = GRAPHS[name](True)
        check(conv.cpu(), graph, Topology.from_graph(graph, TYPES, backend), device, run=compiled)


@pytest.mark.parametrize("backend", ["structured", "sparse", "dense"])
def test_the_layer_reads_no_value_and_leaves_no_tensor_on_the_cpu(backend):
    topology = Topology.from_graph(GRAPHS["ragged"](False), TYPES, backend).to("meta")
    conv = layer().to("meta")
    conv(torch.empty(topology.num_nodes, 6, device="meta"), topology).sum().backward()
    assert conv.gamma.grad.is_meta
    assert conv.project.weight.grad.is_meta


@needs_cuda
@pytest.mark.parametrize("backend", ["structured", "sparse"])
def test_no_host_synchronisation(backend):
    topology = Topology.from_graph(GRAPHS["ragged"](False).cuda(), TYPES, backend)
    conv, x = layer().cuda(), torch.randn(topology.num_nodes, 6, device="cuda")
    torch.cuda.set_sync_debug_mode("error")
    try:
        conv(x, topology).sum().backward()
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert conv.gamma.grad.isfinite().all()


@pytest.mark.parametrize("device", DEVICES)
def test_more_typed_edges_than_node_pairs(device):
    edge_index, edge_type = torch.tensor([[0, 1] * 5, [1, 1] * 5]), torch.arange(10) // 2
    conv, x = layer().to(device), torch.randn(2, 6, device=device)
    found, expected = (
        with_gradients(lambda x, b=b: conv(x, Topology.from_edges(2, edge_index, edge_type, 5, b).to(device)), conv, x)
        for b in ("sparse", "gather")
    )
    torch.testing.assert_close(found, expected, atol=1e-5, rtol=1e-4)
