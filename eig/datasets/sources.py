"""Documents from a corpus's short name, or from a path."""

from collections.abc import Callable

from eig.datasets.causal_timebank import read_causal_timebank
from eig.datasets.ecb_plus import read_ecb_plus, split_of
from eig.datasets.event_story_line import read_event_story_line
from eig.datasets.written_causes import read_written_causes
from eig.document import Document
from eig.io import read


def _ecb_split(split: str) -> Callable[[], list[Document]]:
    return lambda: [document for document in read_ecb_plus() if split_of(document.topic) == split]


CORPORA: dict[str, Callable[[], list[Document]]] = {
    "esl": lambda: read_event_story_line()[0],
    "esl-1.5": lambda: read_event_story_line(version="1.5")[0],
    "ctb": lambda: read_causal_timebank()[0],
    "written-causes": read_written_causes,
    "ecb": read_ecb_plus,
    **{f"ecb-{split}": _ecb_split(split) for split in ("train", "dev", "test")},
}


def load_documents(source: str) -> list[Document]:
    return CORPORA[source]() if source in CORPORA else list(read(source))
