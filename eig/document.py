"""Documents, their events, and the relations between events."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import count, pairwise
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    SerializerFunctionWrapHandler,
    StringConstraints,
    field_validator,
    model_serializer,
    model_validator,
)

from eig.errors import InputError, located
from eig.limits import MAX_CHARACTERS, MAX_EVENTS, MAX_WORDS_TO_DETECT

FORMAT_VERSION = 1
CAUSAL, BEFORE, OVERLAP = "causal", "before", "overlap"

Span = tuple[int, int]


class _Record(BaseModel):
    """Keeps a user's unknown fields, and leaves its own unset ones out of the JSON."""

    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)

    @model_serializer(mode="wrap")
    def _without_unset(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        own = type(self).model_fields
        return {key: value for key, value in serialize(self).items() if value is not None or key not in own}

    def replace(self, **fields: Any) -> Self:
        """A shallow copy with other values, which are not validated."""
        return self.model_copy(update=fields)


class Inferences(_Record):
    """What plausibly happened before and after an event, as short sentences."""

    before: list[str] = []
    after: list[str] = []


class Weighed(_Record):
    """Inferences with the attention that each got."""

    words: str
    before: list[tuple[str, float]]
    after: list[tuple[str, float]]


class Match(_Record):
    """Explains why a mention and another of its chain are alike."""

    document: str
    event: str
    score: float
    own: Weighed
    other: Weighed


class Neighbour(_Record):
    """A node that a pair attended to in one layer: an event, or a pair of events."""

    layer: int
    edge_type: str
    events: list[str]
    weight: float


class Event(_Record):
    """One mention of an event.

    Attributes:
        start, end: Character offsets into the document's text, the end excluded.
        chain: Names the event across all documents of a run.
        central: Whether the story revolves around this event.
        kind: The event's class, where a corpus gives one.
        spans: The pieces of a discontinuous mention; ``start`` and ``end`` enclose them.
    """

    id: str = ""
    start: int
    end: int
    text: str = ""
    chain: str | None = None
    central: bool | None = None
    kind: str | None = None
    spans: list[Span] | None = None
    inferences: Inferences | None = None
    inference_match: Match | None = None

    @field_validator("chain")
    @classmethod
    def _blank_is_no_chain(cls, chain: str | None) -> str | None:
        return chain or None

    @property
    def pieces(self) -> list[Span]:
        return self.spans or [(self.start, self.end)]

    @property
    def words(self) -> str:
        """The mention without the gaps between its pieces."""
        return " ".join(self.text[start - self.start : end - self.start] for start, end in self.pieces)


class Relation(_Record):
    """A link between two events of a document. In a causal link, ``source`` is the cause.

    Attributes:
        directed: ``False`` where it is not known which end is the source.
    """

    type: Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True)] = CAUSAL
    source: str
    target: str
    score: float | None = None
    directed: bool | None = None
    attended: list[Neighbour] | None = None


class Document(_Record):
    """A text with whatever is known about it.

    Attributes:
        events: ``None`` asks for detection; an empty list means that there are none.
        sentences: Character spans. They are found by a splitter when missing.
        annotated: Numbers of the sentences in which every event is marked; all of them when missing.
    """

    version: int = FORMAT_VERSION
    id: str = ""
    topic: str | None = None
    text: str
    sentences: list[Span] | None = None
    annotated: list[int] | None = None
    events: list[Event] | None = None
    relations: list[Relation] | None = None

    @property
    def links(self) -> list[Relation]:
        """The causal relations."""
        return [relation for relation in self.relations or () if relation.type == CAUSAL]

    def with_links(self, links: Iterable[Relation]) -> Self:
        """A copy in which ``links`` stand in place of the causal relations."""
        others = [relation for relation in self.relations or () if relation.type != CAUSAL]
        return self.replace(relations=[*others, *links])

    def with_chains(self, chains: Iterable[str | None]) -> Self:
        """A copy whose events, in order, belong to ``chains``."""
        pairs = zip(self.events or (), chains, strict=True)
        return self.replace(events=[event.replace(chain=chain) for event, chain in pairs])

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not 1 <= self.version <= FORMAT_VERSION:
            raise ValueError(f"format version {self.version} is unknown; this release reads {FORMAT_VERSION}")
        if len(self.text) > MAX_CHARACTERS:
            raise ValueError(f"the text has {len(self.text):,} characters; the limit is {MAX_CHARACTERS:,}")
        self._check_sentences()
        if self.events:
            self.events = self._completed(self.events)
        self._check_relations()
        return self

    def _check_span(self, name: str, start: int, end: int) -> None:
        if not 0 <= start < end <= len(self.text):
            raise ValueError(f"{name}: offsets {start} to {end} are no span of the text's {len(self.text)} characters")

    def _check_sentences(self) -> None:
        sentences = self.sentences or []
        for number, span in enumerate(sentences):
            self._check_span(f"sentence {number}", *span)
        if any(earlier[1] > later[0] for earlier, later in pairwise(sentences)):
            raise ValueError("sentences overlap or are out of order")
        if any(not 0 <= number < len(sentences) for number in self.annotated or ()):
            raise ValueError("'annotated' names a sentence that 'sentences' lacks")

    def _completed(self, events: list[Event]) -> list[Event]:
        if len(events) > MAX_EVENTS:
            raise ValueError(f"the document has {len(events):,} events; the limit is {MAX_EVENTS:,}")
        taken = Counter(event.id for event in events if event.id)
        if repeated := [name for name, uses in taken.items() if uses > 1]:
            raise ValueError(f"two events have the id {repeated[0]!r}")
        free_ids = (f"e{number}" for number in count(1) if f"e{number}" not in taken)
        completed = []
        for event in events:
            name = event.id or next(free_ids)
            self._check_span(f"event {name!r}", event.start, event.end)
            if any(not event.start <= start < end <= event.end for start, end in event.pieces):
                raise ValueError(f"event {name!r}: its spans lie outside its start and end")
            text = self.text[event.start : event.end]
            if event.text and event.text != text:
                raise ValueError(f"event {name!r}: its text is {event.text!r}, but its offsets hold {text!r}")
            if text.isspace():
                raise ValueError(f"event {name!r}: its offsets hold only white space")
            completed.append(event.replace(id=name, text=text))
        return completed

    def _check_relations(self) -> None:
        known = {event.id for event in self.events or ()}
        for relation in self.relations or ():
            for end in (relation.source, relation.target):
                if end not in known:
                    raise ValueError(f"a relation names the event {end!r}, which does not exist")
            if relation.source == relation.target:
                raise ValueError(f"a relation joins the event {relation.source!r} to itself")


Input = str | Mapping[str, Any] | Document


def as_documents(inputs: Input | Iterable[Input]) -> Iterator[Document]:
    """Checked documents that a pipeline can take. One without an id is named after its position."""
    for number, given in enumerate([inputs] if isinstance(inputs, str | Mapping | Document) else inputs, start=1):
        fields = {"text": given} if isinstance(given, str) else dict(given) if isinstance(given, Document) else given
        with located(f"input {number}"):
            document = Document.model_validate(fields)
        document.id = document.id or f"doc-{number}"
        if document.events is None and (words := len(document.text.split())) > MAX_WORDS_TO_DETECT:
            raise InputError(
                f"document {document.id!r} has {words:,} words; events are detected in at most {MAX_WORDS_TO_DETECT:,}"
            )
        yield document


def by_id(documents: Iterable[Document]) -> dict[str, Document]:
    """Index documents by their ids, which must differ."""
    index: dict[str, Document] = {}
    for document in documents:
        if document.id in index:
            raise InputError(f"two documents have the id {document.id!r}")
        index[document.id] = document
    return index


def numbered(documents: Iterable[Document]) -> list[Document]:
    """The documents with distinct ids: one that has none is named after its position."""
    named = (each.replace(id=each.id or f"doc-{number}") for number, each in enumerate(documents, start=1))
    return list(by_id(named).values())


def require_events(documents: Iterable[Document]) -> None:
    for document in documents:
        if document.events is None:
            raise InputError(f"the document {document.id!r} has no 'events'; `eig predict` detects them")


def by_topic(documents: Iterable[Document]) -> dict[str | None, list[Document]]:
    groups: dict[str | None, list[Document]] = {}
    for document in documents:
        groups.setdefault(document.topic, []).append(document)
    return groups
