"""Inferences for documents, stored as they are made."""

from collections.abc import Sequence

from coref.inferences.choice import open_generator
from coref.inferences.generator import Generator, Target, targets_of
from eig.document import Document, Inferences
from eig.progress import progress
from eig.storage import Store, cache_root, digest
from eig.training.task import chunked

STORE_VERSION = 1


def add_inferences(documents: Sequence[Document], generator: Generator | str = "local") -> list[Document]:
    """Give inferences to every event that lacks them. A generator's name is opened only if there is such an event."""
    if all(event.inferences for document in documents for event in document.events or ()):
        return list(documents)
    generator = open_generator(generator) if isinstance(generator, str) else generator
    targets = [list(zip(each.events or (), targets_of(each), strict=True)) for each in documents]
    found = infer([target for own in targets for event, target in own if event.inferences is None], generator)
    return [
        document.replace(events=[event.replace(inferences=event.inferences or found[at]) for event, at in own])
        if own
        else document
        for document, own in zip(documents, targets, strict=True)
    ]


def infer(targets: Sequence[Target], generator: Generator) -> dict[Target, Inferences]:
    store = Store(cache_root() / f"inferences-{STORE_VERSION}.sqlite") if generator.key else None
    keys = {target: digest(generator.key, *target) for target in targets}
    stored = store.get(keys.values()) if store else {}
    found = {target: Inferences.model_validate_json(stored[key]) for target, key in keys.items() if key in stored}
    missing = sorted((target for target in keys if target not in found), key=lambda target: len(target.context))
    for batch in progress(chunked(missing, generator.batch_size), "inferring"):
        fresh = dict(zip(batch, generator(batch), strict=True))
        if store:
            store.put({keys[target]: new.model_dump_json().encode() for target, new in fresh.items()})
        found.update(fresh)
    return found
