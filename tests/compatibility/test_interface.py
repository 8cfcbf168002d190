import json

import pytest

from tests.compatibility.interface import PINNED, breaks, interface


def test_nothing_that_was_pinned_has_changed():
    assert list(breaks(json.loads(PINNED.read_text()), interface())) == []


def test_additions_are_pinned_on_purpose():
    assert interface() == json.loads(PINNED.read_text()), "run `python -m tests.compatibility.interface`"


@pytest.mark.parametrize(
    ("now", "broken"),
    [
        ({"f": ["0:a", "b=1", "c=2"]}, False),
        ({}, True),
        ({"f": ["0:a"]}, True),
        ({"f": ["0:a", "b=2"]}, True),
        ({"f": ["0:z=0", "1:a", "b=1"]}, True),
        ({"f": ["0:a", "b=1", "c"]}, True),
    ],
)
def test_what_counts_as_a_break(now, broken):
    assert bool(list(breaks({"f": ["0:a", "b=1"]}, now))) == broken
