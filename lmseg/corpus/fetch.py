"""Download the public corpora from pinned commits, and verify them."""

import hashlib
import http.client
import io
import urllib.request
import zipfile
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from lmseg.errors import LmsegError
from lmseg.files import write_whole

HOST = "https://raw.githubusercontent.com"
_MOST_BYTES = 64 << 20


class Source(NamedTuple):
    address: str  # below the host
    blob: str  # git's id of the content
    target: str  # a file, or the folder that takes an archive's corpus files


_MYPOS = "ye-kyaw-thu/myPOS/8f715697516b4d8aaf28172bb8936a8c91aa3ff6/corpus-ver-3.0/corpus"
SOURCES = (
    Source(
        f"{_MYPOS}/train.mypos-ver3.txt",
        "432cb33f37bb45aa667ef65e70884a49c9955de3",
        "mypos/train.mypos-ver3.txt",
    ),
    Source(
        f"{_MYPOS}/otest.1k.txt", "da7863a9dc6b770ba7bfc411b5bbe2cca7d22f6d", "mypos/otest.1k.txt"
    ),
    Source(
        "chenchen-ding/mycicling/06d2705def1027e618135ee5f7ff7c37e9f88cf0/mycicling.zip",
        "a3fab35691af18eb92a9805982a40ebc171edb98",
        "cicling",
    ),
)


def blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


def _download(url: str, blob: str) -> bytes:
    try:
        with urllib.request.urlopen(url, timeout=60) as response:
            content: bytes = response.read(_MOST_BYTES)
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise LmsegError(f"{url}: cannot download: {getattr(error, 'reason', error)}") from None
    if blob_id(content) != blob:
        raise LmsegError(
            f"{url}: this is not the pinned file (git blob {blob}), so it was not saved"
        )
    return content


def fetch(folder: Path, host: str = HOST, sources: Iterable[Source] = SOURCES) -> list[Path]:
    """Return the files that are then in `folder`."""
    files: dict[Path, bytes] = {}
    for address, blob, target in sources:
        path = folder / target
        content = path.read_bytes() if path.is_file() else b""
        if blob_id(content) != blob:
            content = _download(f"{host.rstrip('/')}/{address}", blob)
        found = {path: content}
        if address.endswith(".zip"):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                members = [
                    PurePosixPath(name)
                    for name in archive.namelist()
                    if name.endswith(".ibes-pos.10k")
                ]
                found = {
                    path / member.name: archive.read(str(member))
                    for member in members
                    if member.name[0] != "."
                }
        for file, data in found.items():
            file.parent.mkdir(parents=True, exist_ok=True)
            with write_whole(file) as stream:
                stream.write(data)
        files |= found
    return list(files)
