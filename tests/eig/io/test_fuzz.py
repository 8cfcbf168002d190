"""A damaged file of any format gives sound documents or one clear error, and never another exception."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coref.conll import read_conll
from coref.inferences.examples import read_examples
from eig import Document, InputError
from eig.io import read
from eig.training.config import read_config
from tests.samples import SAMPLES

READERS = {".conll": read_conll, ".examples": read_examples, ".yaml": read_config}
PIECES = [
    *'"<>()[]{}|,;:\t\n\r 0-*#\\',
    "",
    "-1",
    "9" * 30,
    "9" * 5000,
    "null",
    "[]",
    "\0",
    "\ufeff",
    "٣",
    "🔥",
    "\\ud800",
    "\udcff",
]
EDITS = st.lists(
    st.tuples(st.integers(0, 9999), st.integers(0, 3), st.sampled_from(PIECES) | st.integers(0, 9999)),
    min_size=1,
    max_size=3,
)


def damaged(text, edits):
    """Each edit puts an odd piece, or another of the file's own, in place of up to three pieces."""
    pieces = re.findall(r"\w+|\W", text)
    for at, length, new in edits:
        at %= len(pieces)
        pieces[at : at + length] = [pieces[new % len(pieces)] if isinstance(new, int) else new]
    return "".join(pieces).encode(errors="surrogateescape")


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=250)
@given(edits=EDITS)
def test_damaged_files(tmp_path_factory, name, edits):
    path = tmp_path_factory.getbasetemp() / name
    path.with_suffix(".txt").write_text("The storm cut power.")
    path.write_bytes(damaged(SAMPLES[name], edits))
    try:
        found = READERS[path.suffix](path) if path.suffix in READERS else list(read(path))
    except InputError as error:
        assert path.stem in str(error)
    else:
        documents = [each for each in found if isinstance(each, Document)]
        assert [Document.model_validate_json(each.model_dump_json()).text for each in documents] == [
            each.text for each in documents
        ]


@pytest.mark.parametrize("name", SAMPLES)
def test_the_samples_are_sound(tmp_path, name):
    (path := tmp_path / name).write_text(SAMPLES[name])
    path.with_suffix(".txt").write_text("The storm cut power.")
    assert READERS[path.suffix](path) if path.suffix in READERS else list(read(path))
