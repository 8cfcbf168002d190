import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler

import pytest

from eig import InputError
from eig.datasets.archive import Archive, checksum
from tests.serving import serving

ARCHIVE = Archive("someone/corpus", "abc", r"data/.*", checksum({"data/a.txt": b"right"}))


def publish(folder, content):
    with zipfile.ZipFile(folder / "corpus-abc.zip", "w") as archive:
        archive.writestr("corpus-abc/data/a.txt", content)
        archive.writestr("corpus-abc/../../unread.txt", "anything")


@pytest.fixture
def site(tmp_path, monkeypatch):
    folder = tmp_path / "site"
    folder.mkdir()
    monkeypatch.delenv("EIG_MIRROR", raising=False)
    with serving(partial(SimpleHTTPRequestHandler, directory=folder)) as address:
        monkeypatch.setattr(Archive, "url", f"{address}/corpus-abc.zip")
        yield folder


def test_a_download_is_verified_and_kept(site, tmp_path):
    publish(site, "right")
    assert ARCHIVE.read(tmp_path / "raw") == {"data/a.txt": b"right"}
    (site / "corpus-abc.zip").unlink()
    assert ARCHIVE.read(tmp_path / "raw") == {"data/a.txt": b"right"}
    assert not list(tmp_path.rglob("*.txt"))


@pytest.mark.parametrize("fault", ["download failed", "checksum", "not a whole zip"])
def test_a_bad_download_leaves_nothing(site, tmp_path, fault):
    if fault == "checksum":
        publish(site, "wrong")
    elif fault == "not a whole zip":
        (site / "corpus-abc.zip").write_text("<html>Sign in</html>")
    with pytest.raises(InputError, match=f"corpus-abc.zip: .*{fault}"):
        ARCHIVE.read(tmp_path / "raw")
    assert not list((tmp_path / "raw").iterdir())


def test_the_mirror_replaces_the_download(site, tmp_path, monkeypatch):
    publish(tmp_path, "right")
    monkeypatch.setenv("EIG_MIRROR", str(tmp_path))
    assert ARCHIVE.read(tmp_path / "raw") == {"data/a.txt": b"right"}
