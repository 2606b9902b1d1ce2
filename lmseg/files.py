"""Reading text as it arrives, and writing files whole or not at all."""

import codecs
import gzip
import io
import os
import shutil
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any

import webencodings

from lmseg.errors import LmsegError
from lmseg.limits import MAX_CHARACTERS

PathLike = str | os.PathLike[str]

STANDARD_STREAM = "-"
CHUNK_BYTES = 1 << 17


def bundled_file(folder: str, name: str) -> Path:
    """An installed package holds its data folders. In a checkout they lie beside the package."""
    package = Path(__file__).parent
    return (package if (package / folder / name).exists() else package.parent) / folder / name


def display_name(path: PathLike) -> str:
    return "standard input" if path == STANDARD_STREAM else os.fspath(path)


def _is_gzip(path: PathLike) -> bool:
    return os.fspath(path).lower().endswith(".gz")


def _open(path: PathLike) -> AbstractContextManager[Any]:
    """Unbuffered, so that a read returns whatever a pipe has sent so far."""
    if path == STANDARD_STREAM:
        return nullcontext(getattr(sys.stdin.buffer, "raw", sys.stdin.buffer))
    return gzip.open(path) if _is_gzip(path) else open(path, "rb", buffering=0)


def _decoder(encoding: str | None) -> Any:
    if encoding is None:
        return webencodings.IncrementalDecoder(webencodings.UTF8, errors="strict")
    try:
        "".encode(encoding)
    except LookupError:
        raise LmsegError(f"unknown encoding {encoding!r}") from None
    return codecs.getincrementaldecoder(encoding)()


def read_chunks(
    path: PathLike, encoding: str | None = None, advance: Callable[[int], object] = lambda _: None
) -> Iterator[str]:
    """Yield whole lines, as many at a time as have arrived, each ending in a line feed."""
    decoder, newlines = _decoder(encoding), io.IncrementalNewlineDecoder(None, translate=True)
    line, length, name = 1, 0, display_name(path)
    unfinished: list[str] = []
    try:
        with _open(path) as stream:
            while True:
                data = stream.read(CHUNK_BYTES)
                advance(len(data))
                # The decoder would hold back a first line that is shorter than a byte order mark.
                tiny = (
                    encoding is None
                    and not decoder.encoding
                    and len(data) < 3
                    and data.endswith(b"\n")
                )
                text = newlines.decode(decoder.decode(data, tiny or not data), not data)
                first_end, last_end = text.find("\n") + 1, text.rfind("\n") + 1
                length += first_end or len(text)
                if length > MAX_CHARACTERS:
                    limit = f"{MAX_CHARACTERS:,} characters"
                    raise LmsegError(f"{name}:{line}: the line is over the limit of {limit}")
                if last_end:
                    alone = first_end if length > CHUNK_BYTES else last_end
                    whole, unfinished = "".join([*unfinished, text[:alone]]), []
                    yield from filter(None, (whole, text[alone:last_end]))
                    line, length = line + text.count("\n"), len(text) - last_end
                unfinished.append(text[last_end:])
                if not data:
                    break
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(error.encoding, "replace")
        line += newlines.decode(before, True).count("\n")
        raise LmsegError(
            f"{name}:{line}: byte 0x{error.object[error.start]:02X} is not valid {error.encoding};"
            " save the file as UTF-8, or name its encoding with --encoding"
        ) from None
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        raise LmsegError(f"{name}: {getattr(error, 'strerror', None) or error}") from None
    if length:
        yield "".join([*unfinished, "\n"])


def read_lines(path: PathLike, encoding: str | None = None) -> Iterator[str]:
    """Yield each line without its ending."""
    for chunk in read_chunks(path, encoding):
        yield from chunk[:-1].split("\n")


@contextmanager
def write_whole(path: PathLike) -> Iterator[IO[bytes]]:
    """Yield a stream whose content replaces `path` only if the block ends without an error."""
    if path == STANDARD_STREAM:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    if os.path.exists(path) and not os.path.isfile(path):  # a pipe or a device has nothing to lose
        with open(path, "wb") as device:
            yield device
        return
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".lmseg-{os.urandom(6).hex()}.part")
    try:
        with open(draft, "xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            with ExitStack() as stack:
                stream: Any = file
                if _is_gzip(path):
                    stream = stack.enter_context(gzip.GzipFile("", "wb", 6, file, mtime=0))
                yield stream
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    except OSError as error:
        raise LmsegError(f"{os.fspath(path)}: cannot write: {error.strerror or error}") from None
    finally:
        if draft.exists():
            draft.unlink()


def write_text(path: PathLike, text: str) -> None:
    with write_whole(path) as stream:
        stream.write(text.encode(errors="backslashreplace"))
