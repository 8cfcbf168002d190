"""Verified files from a pinned commit of a GitHub repository."""

import hashlib
import logging
import os
import re
import shutil
import zipfile
import zlib
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from eig.errors import InputError
from eig.storage import cache_root, staged

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Archive:
    """The files of ``repository`` at ``commit`` whose paths match ``pattern``.

    ``sha256`` covers those files' paths and bytes, since GitHub does not keep an archive's own bytes stable.
    Files are read from the zip and never extracted.
    """

    repository: str
    commit: str
    pattern: str
    sha256: str

    @property
    def file_name(self) -> str:
        return f"{self.repository.split('/')[1]}-{self.commit}.zip"

    @property
    def url(self) -> str:
        return f"https://github.com/{self.repository}/archive/{self.commit}.zip"

    def read(self, folder: Path | None = None) -> dict[str, bytes]:
        """The files by path: from ``folder`` if they are there, else from ``EIG_MIRROR``, else downloaded."""
        kept = (folder or cache_root() / "corpora") / self.file_name
        if kept.exists():
            return self._verified(kept, kept)
        mirror = os.environ.get("EIG_MIRROR")
        source = Path(mirror, self.file_name).resolve().as_uri() if mirror else self.url
        logger.info("fetching %s", source)
        with staged(kept) as draft:
            try:
                with urlopen(source, timeout=60) as response, draft.open("wb") as file:
                    shutil.copyfileobj(response, file)
            except (OSError, HTTPException) as error:
                raise InputError(
                    f"{source}: download failed ({getattr(error, 'reason', error)}); "
                    f"set EIG_MIRROR to a folder that holds {self.file_name}"
                ) from None
            return self._verified(draft, source)

    def _verified(self, path: Path, place: object) -> dict[str, bytes]:
        try:
            with zipfile.ZipFile(path) as archive:
                members = {name.partition("/")[2]: name for name in archive.namelist()}
                files = {
                    inner: archive.read(members[inner])
                    for inner in sorted(members)
                    if re.fullmatch(self.pattern, inner)
                }
        except (zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise InputError(f"{place}: not a whole zip archive ({error})") from None
        if (found := checksum(files)) != self.sha256:
            raise InputError(f"{place}: the files' checksum is {found}, not {self.sha256}")
        return files


def checksum(files: dict[str, bytes]) -> str:
    total = hashlib.sha256()
    for name, data in sorted(files.items()):
        total.update(name.encode() + hashlib.sha256(data).digest())
    return total.hexdigest()
