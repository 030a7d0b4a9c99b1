"""Read the files that people type, however their editor saved them, and say where a mistake is."""

import gzip
import io
import os
import re
import tomllib
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, cast

from ..engine import InputError
from .decoding import decode

MAX_TOML_BYTES = 2**20

Place = Sequence[str | int]  # keys and list positions, from the top of a document

_GZIP = b"\x1f\x8b"
_SAVE_AS = "In Excel, choose File > Save As > CSV UTF-8, once for each sheet, and give that file"
_NOT_TEXT = {
    b"PK\x03\x04": f"not a text file, but an .xlsx workbook or another zip archive. {_SAVE_AS}",
    b"\xd0\xcf\x11\xe0": f"not a text file, but an .xls or a password-protected workbook. {_SAVE_AS}",
    b"PAR1": "a Parquet file. Save it as CSV or JSON Lines",
    _GZIP: "compressed. Unpack it with gunzip",
    b"{\\rtf": "rich text. Save it as plain text",
}
_BACKSLASH = (
    "Between double quotes a backslash starts an escape. Write a Windows path with forward slashes, or in "
    "'single quotes'."
)
_PATH_KEYS = ("tasks", "rubric", "rulebook_file", "scorecard", "holdout", "crowd", "embeddings", "command")


def read_text(path: Path, limit: int) -> str:
    """A text file of at most `limit` bytes."""
    return as_text(read_bytes(path, limit), path)


def read_bytes(path: Path, limit: int, *, unpack: bool = False) -> bytes:
    """With `unpack`, a gzip file gives what it holds, and the limit applies to that too."""
    try:
        with path.open("rb") as stream:
            data = stream.read(limit + 1)
    except OSError as error:
        foreign = "\\" in str(path) and os.sep != "\\"
        remedy = "Write a Windows path with forward slashes." if foreign else "Check the path."
        raise InputError(f"{path}: cannot be read ({error.strerror}). {remedy}") from None
    over = f"over the limit of {limit // 2**20} MiB for this kind of file"
    if len(data) > limit:
        raise InputError(f"{path}: is {over}.")
    if unpack and data.startswith(_GZIP):
        try:
            with gzip.open(io.BytesIO(data)) as packed:
                data = packed.read(limit + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(
                f"{path}: is a damaged gzip file ({error}). Download or pack it again."
            ) from None
        if len(data) > limit:
            raise InputError(f"{path}: once unpacked, is {over}. Use a part of it.")
    return data


def entry_bytes(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    """No more than its stated size is unpacked. zipfile cannot promise that for bzip2 and LZMA."""
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile("an entry is packed by an unusual method")
    with archive.open(entry) as stream:
        return stream.read(entry.file_size + 1)


def as_text(data: bytes, path: Path) -> str:
    for signature, what in _NOT_TEXT.items():
        if data.startswith(signature):
            raise InputError(f"{path}: is {what}.")
    return decode(data, path)


def typing_slip(text: str) -> str | None:
    """The remedy, if a word processor has left its marks in text that could not be parsed."""
    if re.search("[\u2018-\u201e\xab\xbb]", text):
        return 'Replace the curly quotes with straight ones (").'
    if re.search("[\xa0\u202f\u200b]", text):
        return "Replace the non-breaking or invisible spaces with ordinary ones."
    return None


def _escaped_paths(value: object, place: Place) -> Iterator[Place]:
    r"""In "data\tasks.csv" the escape is valid, so the parser gives a path with a tab in it."""
    if len(place) > 6 or not isinstance(value, dict | list):
        return
    items = (
        cast(dict[str, Any], value).items() if isinstance(value, dict) else enumerate(cast(list[Any], value))
    )
    for key, item in items:
        name = "command" if (*place[-1:], key) == ("command", 0) else key  # the rest are its arguments
        if name in _PATH_KEYS and isinstance(item, str) and re.search("[\b\t\n\f\r]", item):
            yield (*place, key) if name == key else place
        yield from _escaped_paths(item, (*place, key))


class TomlFile:
    """A parsed TOML file that can still name the line of a key."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._text = read_text(path, MAX_TOML_BYTES)
        try:
            self.data: dict[str, Any] = tomllib.loads(self._text)
        except (ValueError, RecursionError) as error:
            reason = "it is nested too deeply" if isinstance(error, RecursionError) else str(error)
            raise InputError(f"{path}: is not valid TOML: {reason}. {self._remedy(reason)}") from None
        for place in _escaped_paths(self.data, ()):
            raise InputError(f"{self.where(place)}: {place[-1]} has a control character. {_BACKSLASH}")

    def _remedy(self, reason: str) -> str:
        number = re.search(r"line (\d+)", reason)
        line = self._text.split("\n")[int(number[1]) - 1] if number else self._text.rstrip().split("\n")[-1]
        if re.search("escape|Unescaped|hex value", reason):
            return _BACKSLASH
        if slip := typing_slip(line):
            return slip
        if "\\" in line:
            return _BACKSLASH
        if re.search(r"\d,\d", line):
            return "Write a number with a decimal point and no comma: 2.5, or 1200."
        if re.search(r"=\s*(True|False|TRUE|FALSE)\b", line):
            return "Write true and false in lower case."
        return 'Write each setting as key = value, with text in "double quotes".'

    def where(self, place: Place) -> str:
        """The file, and the line of the deepest part of `place` that it spells out."""
        table: list[str | int] = []
        counts: dict[str, int] = {}
        best, depth = 0, 0
        for number, line in enumerate(self._text.split("\n"), 1):
            if header := re.match(r"\s*(\[\[?)\s*([\w.-]+)\s*\]", line):
                name, *inner = header[2].split(".")
                if header[1] == "[[" and not inner:
                    counts[name] = counts.get(name, -1) + 1
                here = table = [name, *([counts[name]] if name in counts else []), *inner]
            elif key := re.match(r"""\s*["']?([\w-]+)["']?\s*[=.]""", line):
                here = [*table, key[1]]
            else:
                continue
            if len(here) > depth and list(place[: len(here)]) == here:
                best, depth = number, len(here)
        return f"{self.path}, line {best}" if best else str(self.path)
