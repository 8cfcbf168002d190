"""`eig why`."""

import json
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from eig.cli import options
from eig.cli.inputs import load
from eig.cli.tables import plain

if TYPE_CHECKING:
    from eig.story.questions import Answer

SECTIONS = {"causes": "What led to it", "effects": "What followed", "paths": "Longer paths"}


def why(
    result: Annotated[str, Argument(help="Documents with links, such as the JSONL of `eig predict`.")],
    word: Annotated[str, Argument(help="A word of an event's mention, in any form, or a chain's id.")],
    limit: Annotated[int, Option(min=1, help="The most causes, effects and paths to show for an event.")] = 5,
    as_json: options.AsJson = False,
) -> None:
    """What led to an event, and what followed."""
    from eig import story

    answers = story.why(story.story_graph(load(result)), word, limit=limit)
    if as_json:
        print(json.dumps(_named(answers), ensure_ascii=False))
        return
    linked = [answer for answer in answers if answer.causes or answer.effects]
    for answer in linked:
        _print(answer)
    if len(linked) < len(answers):
        print(f"{len(answers) - len(linked)} event(s) called {word!r} have no links.")


def _print(answer: "Answer") -> None:
    print(plain(answer.label))
    for name, heading in SECTIONS.items():
        if paths := getattr(answer, name):
            print(f"  {heading}")
        for path in paths:
            print(f"    {path.score:.2f}  {plain(' → '.join(path.labels))}")
            for document, sentence in dict.fromkeys((e.document, text) for e in path.evidence for text in e.sentences):
                print(f"            {plain(document)}: {plain(sentence)}")
    print()


def _named(value: Any) -> Any:
    if hasattr(value, "_asdict"):
        return {name: _named(each) for name, each in value._asdict().items()}
    return [_named(each) for each in value] if isinstance(value, list | tuple) else value
