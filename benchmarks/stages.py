"""Seconds for the parts around the layer: scatter primitives, graph building, dataset loading and an epoch."""

import json
import random
from functools import partial
from tempfile import TemporaryDirectory

import torch
from contenders import complete_graph, torch_scatter
from harness import CONFIGS, RESULTS, Job, arguments, hardware, interleave
from torch_geometric import typing as pyg
from torch_geometric.utils import softmax

from eig.datasets import EventStoryLine
from eig.graph import GraphBuilder
from eig.graph.edge_types import CHEER_EDGES
from eig.models.linker import Linker, LinkerSettings
from eig.nn import Topology
from eig.nn.encoder import TextEncoder
from eig.nn.kernels.segments import segment_reduce, segment_softmax
from eig.nn.reader import Reader
from eig.storage import write_json
from eig.training.causal_config import CausalRun
from eig.training.causal_task import CausalTask, Examples
from eig.training.config import read_config


def agreeing(jobs: dict[str, Job], device: torch.device) -> dict[str, float]:
    first, *others = (job() for job in jobs.values())
    for other in others:
        torch.testing.assert_close(other, first, atol=1e-4, rtol=1e-4)
    return interleave(jobs, device)


def primitives(device: torch.device) -> dict[str, dict[str, float]]:
    """Over one score for each edge of a 100-event graph."""
    target = Topology.from_graph(complete_graph(100).to(device), CHEER_EDGES, "sparse").edge_index[1]
    nodes = int(target[-1]) + 1
    ptr, scores = (
        torch.searchsorted(target, torch.arange(nodes + 1, device=device)),
        torch.randn(len(target), device=device),
    )
    sums: dict[str, Job] = {"scatter_add": lambda: scores.new_zeros(nodes).scatter_add_(0, target, scores)}
    softmaxes: dict[str, Job] = {"pyg": partial(softmax, scores, target, num_nodes=nodes)}
    for enabled in (False, True) if pyg.WITH_TORCH_SCATTER else (False,):
        name = "eig_torch_scatter" if enabled else "eig"
        sums[name] = torch_scatter(enabled)(partial(segment_reduce, scores, ptr, "sum"))
        softmaxes[name] = torch_scatter(enabled)(lambda: segment_softmax(scores.clone(), ptr, target)[0])
    return {"segment_sum": agreeing(sums, device), "segment_softmax": agreeing(softmaxes, device)}


def epoch(corpus: EventStoryLine, device: torch.device) -> Job:
    """One fold's training documents under the laptop recipe, from cached encoder states."""
    config = CausalRun.model_validate(read_config(CONFIGS / "esl-shared-topics.yaml")[0])
    reader, documents = Reader(TextEncoder(config.encoder).to(device), cache=True), corpus.documents
    linker = Linker(
        LinkerSettings(
            encoder=config.encoder,
            token_channels=reader.encoder.width,
            token_heads=reader.encoder.heads,
            graph=config.graph,
            edge_names=CHEER_EDGES,
            model=config.model,
        )
    )
    examples = Examples(documents, list(map(linker.graph, documents)), (), reader(documents))
    task = CausalTask(linker, examples, corpus.folds("shared-topics")[0], config.loss).to(device)
    optimizer = torch.optim.AdamW(task.parameters(), fused=True)

    def job() -> None:
        for batch in task.batches(config.training.batch_size, random.Random(0)):
            optimizer.zero_grad()
            task.loss(batch).backward()
            optimizer.step()

    return job


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--primitives-only", action="store_true", help="needs no corpus and no encoder")
    options = parser.parse_args()
    result: dict[str, object] = {"hardware": hardware(options.device), **primitives(options.device)}
    if not options.primitives_only:
        with TemporaryDirectory() as root:
            corpus, builder = EventStoryLine(root), GraphBuilder()
            jobs: dict[str, Job] = {
                "build_graphs": lambda: [builder(document, e1=False) for document in corpus.documents],
                "build_graphs_with_e1": lambda: list(map(builder, corpus.documents)),
                "load_dataset": lambda: list(EventStoryLine(root, e1=False)),
                "epoch": epoch(corpus, options.device),
            }
            result["event_story_line"] = interleave(jobs, options.device, rounds=3, budget=5)
    write_json(RESULTS / f"stages-{options.device.type}.json", result)
    print(json.dumps(result, indent=2))


if __name__ == "__main__":
    main()
