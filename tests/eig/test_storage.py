import pytest

from eig import InputError
from eig.storage import Store, staged_text


def test_a_failed_write_keeps_the_old_file_and_leaves_nothing(tmp_path):
    path = tmp_path / "out.txt"
    path.write_text("old")
    with pytest.raises(KeyError), staged_text(path) as file:
        file.write("new")
        raise KeyError
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("out.txt", "old")]


def test_a_store_keeps_entries_and_names_a_damaged_file(tmp_path):
    Store(tmp_path / "a").put({"k": b"v"})
    assert Store(tmp_path / "a").get(["k", "other"]) == {"k": b"v"}
    (tmp_path / "a").write_text("<html>" * 100)
    with pytest.raises(InputError, match="a: cannot use this cache"):
        Store(tmp_path / "a").get(["k"])
