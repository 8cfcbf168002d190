"""`eig coref`."""

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from eig.cli import options
from eig.cli.inputs import Unreadable, allow_local_imports, load
from eig.cli.output import Output
from eig.cli.tables import print_chains, print_inferences, print_scores
from eig.cli.train import train_and_print
from eig.document import require_events
from eig.errors import InputError, located

app = Typer(no_args_is_help=True, rich_markup_mode=None, help="Cross-document event coreference.")


class Singletons(StrEnum):
    KEEP = "keep"
    DROP = "drop"


@app.command()
def predict(
    sources: options.Sources,
    model: Annotated[Path | None, Option(help="A coreference model's folder, in place of the shipped one.")] = None,
    out: options.Out = None,
    format: Annotated[str | None, Option(help="jsonl, conll, maven or brat. By default, the suffix of --out.")] = None,
    threshold: Annotated[float | None, Option(min=0, max=1, help="Merge clusters from this mean score up.")] = None,
    ignore_topics: Annotated[
        bool, Option("--ignore-topics", help="Group documents by likeness even if they have topics.")
    ] = False,
    edge_types: options.EdgeTypes = None,
    input_format: options.InputFormat = None,
    encoding: options.Encoding = "utf-8",
    device: options.Device = "auto",
) -> None:
    """Cluster marked events across documents. The predicted chains replace any that the input has."""
    output, unreadable = Output(out, format), Unreadable()
    documents = load(*sources, format=input_format, encoding=encoding, skip=[out] if out else [], on_error=unreadable)

    from coref.resolver import Resolver

    if edge_types:
        allow_local_imports()
    resolver = Resolver.load(model, edge_types=edge_types or (), device=device)
    output.write(resolver(documents, use_topics=not ignore_topics, threshold=threshold), print_chains)
    unreadable.finish()


@app.command()
def infer(
    sources: options.Sources,
    out: options.Out = None,
    generator: Annotated[str, Option(help="local, local:FOLDER, server:MODEL, comet:NAME or file:PATH.")] = "local",
    url: Annotated[str | None, Option(help="A server's base address, such as http://localhost:8080/v1.")] = None,
    examples: Annotated[Path | None, Option(help="Your own shots for a server, in the paper's format.")] = None,
    max_tokens: Annotated[int | None, Option(min=1, help="The longest reply from a server; 150 by default.")] = None,
    timeout: Annotated[float | None, Option(min=0, help="Seconds to wait for a server; 120 by default.")] = None,
    retries: Annotated[int | None, Option(min=0, help="Further tries of a failed request; 2 by default.")] = None,
    input_format: options.InputFormat = None,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Add before and after inferences to the marked events that lack them. Run again to resume."""
    output = Output(out, "jsonl" if out else None)
    documents = load(*sources, format=input_format, encoding=encoding)
    require_events(documents)

    from coref.inferences import add_inferences, open_generator

    server = {
        "url": url,
        "examples": examples,
        "max_tokens": max_tokens,
        "timeout": timeout,
        "retries": retries,
    }
    chosen = open_generator(generator, **{name: value for name, value in server.items() if value is not None})
    output.write(add_inferences(documents, chosen), print_inferences)


@app.command()
def train(config: options.ConfigFile, out: options.RunFolder, overrides: options.Overrides = None) -> None:
    """Train the scorer, or the inference generator. Prints the metrics."""
    from coref import training

    train_and_print(training.train, config, out, overrides or [])


@app.command()
def score(
    gold: options.Gold,
    predicted: options.Predicted,
    as_json: options.AsJson = False,
    singletons: Annotated[Singletons, Option(case_sensitive=False, help="Chains of one mention.")] = Singletons.DROP,
    by_topic: Annotated[
        bool, Option("--by-topic", help="Average over topics, or CoNLL documents, in place of pooling.")
    ] = False,
) -> None:
    """MUC, B³, CEAF-e, LEA and CoNLL F1, from documents or from two CoNLL-2012 files."""
    from coref import conll
    from coref.metrics import score_chains
    from coref.metrics.clusters import score_clusters

    keep = singletons == Singletons.KEEP
    if (is_conll := conll.is_conll(Path(gold))) != conll.is_conll(Path(predicted)) and Path(predicted).exists():
        raise InputError(
            f"only one of {gold} and {predicted} is a CoNLL file; `eig convert --format conll` makes the other"
        )
    if is_conll:
        scores = score_clusters(
            conll.aligned_parts(Path(gold), Path(predicted)), keep_singletons=keep, average=by_topic
        )
    else:
        references, outputs = load(gold), load(predicted)
        with located(f"{predicted} against {gold}"):
            scores = score_chains(references, outputs, keep_singletons=keep, by_topic=by_topic)
    setting = f"singletons {'kept' if keep else 'dropped'}, {'averaged over topics' if by_topic else 'pooled'}"
    if as_json:
        print(json.dumps(scores | {"singletons": singletons, "by_topic": by_topic}))
    else:
        print_scores({name: each for name, each in scores.items() if name != "conll_f1"})
        print(f"CoNLL F1 {100 * scores['conll_f1']:.1f} ({setting})")
