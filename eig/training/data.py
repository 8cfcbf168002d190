"""The data section of a config: documents, and their parts."""

from collections.abc import Iterable, Sequence

from eig.datasets.sources import load_documents
from eig.datasets.splits import Fold
from eig.document import Document, by_id, require_events
from eig.errors import InputError, located
from eig.settings import Settings
from eig.text import natural_order


class DataConfig(Settings):
    """``source`` is a corpus's name or a path. Without ``dev_topics``, the last fifth is dev."""

    source: str
    dev_topics: tuple[str, ...] = ()
    test_topics: tuple[str, ...] = ()
    skip_topics: tuple[str, ...] = ()

    def load(self) -> list[Document]:
        documents = load_documents(self.source)
        with located(self.source):
            topics = {document.topic for document in by_id(documents).values()}
            if unknown := {*self.dev_topics, *self.test_topics, *self.skip_topics} - topics:
                raise InputError(f"no document has the topic {min(unknown)!r}")
            require_events(documents)
        if both := set(self.dev_topics) & set(self.test_topics):
            raise InputError(f"data: the topic {min(both)!r} is in dev_topics and in test_topics")
        return [document for document in documents if document.topic not in self.skip_topics]

    def split(self, documents: Sequence[Document]) -> Fold:
        """Without ``test_topics``, the dev part stands in for the test part."""
        dev, test = (
            [at for at, document in enumerate(documents) if document.topic in topics]
            for topics in (self.dev_topics, self.test_topics)
        )
        train = sorted(set(range(len(documents))) - {*dev, *test})
        if not dev:
            dev = train[len(train) * 4 // 5 :]
            train = train[: len(train) * 4 // 5]
        if not train or not dev:
            raise InputError(f"{self.source}: too few documents for a train and a dev part")
        return Fold(train, dev, test or dev)

    @property
    def scored_on(self) -> str:
        return "test" if self.test_topics else "dev"


def topics_of(documents: Iterable[Document]) -> list[str]:
    return sorted({document.topic for document in documents if document.topic}, key=natural_order)


def contents(documents: Iterable[Document]) -> list[str]:
    return [document.model_dump_json() for document in documents]
