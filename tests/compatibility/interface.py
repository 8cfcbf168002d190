"""The public interface as it is now. `python -m tests.compatibility.interface` adds what is new to the pinned file."""

import inspect
import json
import pkgutil
from pathlib import Path

import typer
from pydantic import BaseModel

from coref.inferences.fine_tuning import GeneratorRun
from coref.training.config import CorefRun
from eig.cli import app
from eig.training.causal_config import CausalRun
from eig.training.detection import DetectorRun

PINNED = Path(__file__).with_suffix(".json")
PACKAGES = [
    "eig",
    *(
        f"eig.{name}"
        for name in (
            "datasets",
            "evaluation",
            "graph",
            "io",
            "models",
            "nn",
            "report",
            "story",
            "streaming",
            "training",
        )
    ),
    "coref",
    *(f"coref.{name}" for name in ("inferences", "metrics", "training")),
]
MEMBERS = {
    "eig.Document": ["links", "replace", "with_chains", "with_links"],
    "eig.Event": ["pieces", "words"],
    "eig.Pipeline": ["load", "__call__", "stream", "threshold"],
    "eig.datasets.CausalTimeBank": ["folds"],
    "eig.datasets.DocumentDataset": ["documents", "statistics"],
    "eig.datasets.EventStoryLine": ["folds", "LITERATURE_SKIPS"],
    "eig.graph.GraphBuilder": ["__call__"],
    "eig.graph.MentionGraphBuilder": ["__call__"],
    "eig.models.HomogeneousView": ["forward"],
    "eig.models.Linker": ["load"],
    "eig.nn.EIGConv": ["forward", "attention_weights"],
    "eig.nn.Topology": ["from_graph", "from_edges", "to"],
    "eig.streaming.WorkFolder": ["add"],
    "coref.Resolver": ["load", "forward"],
    "coref.inferences.Generator": ["__call__"],
}
NOT_BUILT_DIRECTLY = {
    "eig.InputError",
    "eig.Pipeline",
    "eig.models.Linker",
    "eig.nn.Topology",
    "coref.Resolver",
    "coref.inferences.Generator",
}


def interface():
    """For each callable, command and config, its arguments. ``name=default`` is optional, and ``0:name`` has a position."""
    found = {}
    for package in PACKAGES:
        for name in (f"{package}.{each}" for each in pkgutil.resolve_name(package).__all__):
            found[name] = [] if name in NOT_BUILT_DIRECTLY else list(_arguments(pkgutil.resolve_name(name)))
    for name in (f"{owner}.{member}" for owner, members in MEMBERS.items() for member in members):
        member = pkgutil.resolve_name(name)
        found[name] = list(_arguments(member)) if callable(member) else []
    found |= _commands("eig", typer.main.get_command(app))
    return found | {
        f"config {run.__name__}": list(_keys(run)) for run in (CausalRun, DetectorRun, CorefRun, GeneratorRun)
    }


def _arguments(function):
    for at, each in enumerate(p for p in inspect.signature(function).parameters.values() if p.name != "self"):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            yield f"{each.kind.description}="
        else:
            position = "" if each.kind == each.KEYWORD_ONLY else f"{at}:"
            yield position + each.name + ("" if each.default is each.empty else f"={each.default!r}")


def _commands(name, command):
    arguments = [
        (each.opts[0] if each.param_type_name == "option" else f"{at}:argument")
        + ("" if each.required else f"={each.default}")
        for at, each in enumerate(command.params)
    ]
    found = {f"$ {name}": arguments}
    for word, inner in getattr(command, "commands", {}).items():
        found |= _commands(f"{name} {word}", inner)
    return found


def _keys(model, prefix=""):
    for name, field in model.model_fields.items():
        if inspect.isclass(field.annotation) and issubclass(field.annotation, BaseModel):
            yield from _keys(field.annotation, f"{prefix}{name}.")
        else:
            yield prefix + name + ("" if field.is_required() else f"={field.default!r}")


def breaks(pinned, now):
    """What a program written against ``pinned`` would trip over."""
    for name, arguments in pinned.items():
        if name not in now:
            yield f"{name} is gone"
            continue
        yield from (f"{name} lost or changed {each}" for each in arguments if each not in now[name])
        yield from (f"{name} now requires {each}" for each in now[name] if "=" not in each and each not in arguments)


if __name__ == "__main__":
    current = interface()
    if problems := list(breaks(json.loads(PINNED.read_text()) if PINNED.exists() else {}, current)):
        raise SystemExit("\n".join(problems))
    PINNED.write_text("{\n" + ",\n".join(f"{json.dumps(k)}: {json.dumps(v)}" for k, v in current.items()) + "\n}\n")
