"""TimeML, with Causal-TimeBank's CLINK."""

import logging
from typing import Any

from eig.document import Document, Event, Relation
from eig.errors import InputError, located
from eig.io.timelinks import temporal_relation

logger = logging.getLogger(__name__)


def parse_timeml(root: Any, place: str) -> Document:
    body = root.find(".//TEXT")
    with located(place):
        events: list[Event] = []
        text = _walk(root if body is None else body, "", events)
        if not text.strip():
            raise InputError("holds no text")
        known = {event.id: event.id for event in events}
        known |= {each.get("eiid"): each.get("eid") for each in root.iter("EVENT") if each.get("eiid")}
        known |= {each.get("eiid"): known.get(each.get("eventID"), "") for each in root.iter("MAKEINSTANCE")}
        relations = []
        for link in root.iter("CLINK", "TLINK"):
            source, target = (known.get(link.get(end)) for end in ("eventInstanceID", "relatedToEventInstance"))
            if source and target and source != target:
                causal = link.tag == "CLINK"
                relations.append(
                    Relation(source=source, target=target)
                    if causal
                    else temporal_relation(source, target, link.get("relType", ""))
                )
            elif link.tag == "CLINK":
                logger.warning("%s:%d: dropped a causal link with an end that is no event", place, link.sourceline)
        return Document(text=text, events=events, relations=relations)


def _walk(element: Any, text: str, events: list[Event]) -> str:
    start, text = len(text), text + (element.text or "")
    for child in element:
        text = _walk(child, text, events) + (child.tail or "")
    if element.tag == "EVENT" and (words := text[start:].strip()):
        start = text.index(words, start)
        events.append(Event(id=element.get("eid", ""), start=start, end=start + len(words), kind=element.get("class")))
    return text
