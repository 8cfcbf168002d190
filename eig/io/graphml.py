"""The story graph as GraphML."""

import re
from collections.abc import Iterable
from typing import TextIO

import networkx

from eig.document import Document
from eig.story import story_graph


def write_graphml(documents: Iterable[Document], file: TextIO) -> None:
    """GraphML has no lists, so mentions are counted and evidence sentences are joined by line ends."""
    story, flat = story_graph(documents), networkx.DiGraph()
    for chain, node in story.nodes(data=True):
        flat.add_node(_xml(chain), label=_xml(node["label"]), central=node["central"], mentions=len(node["mentions"]))
    for cause, effect, edge in story.edges(data=True):
        evidence = "\n".join(f"{each.document}: {' … '.join(each.sentences)}" for each in edge["evidence"])
        flat.add_edge(_xml(cause), _xml(effect), score=edge["score"], support=edge["support"], evidence=_xml(evidence))
    file.writelines(f"{line}\n" for line in networkx.generate_graphml(flat, named_key_ids=True))


def _xml(text: str) -> str:
    """XML cannot hold control characters."""
    return re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", " ", text)
