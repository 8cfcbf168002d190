"""`eig compare`."""

import json
import re
from typing import Annotated

from typer import Option

from eig.cli import options
from eig.cli.inputs import allow_local_imports
from eig.cli.tables import print_table
from eig.errors import InputError
from eig.storage import write_json


def compare(
    config: options.ConfigFile,
    out: options.RunFolder,
    edges: Annotated[
        list[str],
        Option(help="One set of edge types, such as E1,E21,E22,my.module:NAME. Give it once for each set."),
    ],
    overrides: options.Overrides = None,
    seeds: Annotated[int, Option(min=2, help="Runs for each set.")] = 3,
    as_json: options.AsJson = False,
) -> None:
    """Train a causal or a coreference config with several sets of edge types, and compare them over seeds."""
    import coref.training
    from eig import training
    from eig.evaluation.comparison import summarise
    from eig.graph.edge_types import resolve
    from eig.training.config import read_config

    allow_local_imports()
    settings, _ = read_config(config, overrides or ())
    sets = {}
    for listed in edges:
        entries = re.findall(r"[^,\s]+", listed)
        sets["+".join(each.name for each in resolve(entries)) or "none"] = entries
    if len(sets) < len(edges):
        raise InputError("--edges: two sets have the same names")
    is_coreference = settings.get("task") == "coreference"
    if is_coreference and not settings.get("model", {}).get("layers"):
        raise InputError(f"{config}: edge types have no effect without model.layers")
    train, fixed = (coref.training.train, ["seeds=1"]) if is_coreference else (training.train, [])
    runs = {
        name: [
            train(
                config,
                out / name / f"seed-{seed}",
                [*(overrides or ()), *fixed, f"graph.edge_types={json.dumps(entries)}", f"seed={seed}"],
            )
            for seed in range(seeds)
        ]
        for name, entries in sets.items()
    }
    rows = summarise(runs)
    write_json(out / "comparison.json", {"version": 1, "rows": rows})
    if as_json:
        print(json.dumps(rows))
        return
    cells = [
        (
            row["edges"].replace("+", " "),
            f"{100 * row['f1']:.1f} ± {100 * row['interval']:.1f}",
            f"{100 * row['gain']:+.1f} ± {100 * row['gain_interval']:.1f}",
            ", ".join(
                f"{name} {'/'.join(f'{w:+.2f}' for w in layers)}" for name, layers in row["edge_weights"].items()
            ),
            ", ".join(row["gold_inputs"]),
        )
        for row in rows
    ]
    print_table(("edge types", "F1, 95%", "over the first", "weights by layer", "gold inputs"), cells)
