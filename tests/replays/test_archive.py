import random
import stat
import struct
import subprocess
import sys
import warnings
import zipfile
from contextlib import suppress

import pytest

from darkforest.engine import InputError
from darkforest.replays import Damage, archive
from darkforest.replays.archive import is_archive, unpack, write_archive
from support.runs import cli, snapshot


def zipped(path, *entries, method=zipfile.ZIP_DEFLATED):
    with warnings.catch_warnings(action="ignore"), zipfile.ZipFile(path, "w", method) as made:
        for entry in entries:
            made.writestr(*(entry if isinstance(entry, tuple) else (entry, b"x")))
    return path


def special(kind):
    info = zipfile.ZipInfo("plan.json")
    info.external_attr = (kind | 0o777) << 16
    return info, b"../outside"


def declaring(path, size):
    """Every entry now claims to unpack to `size` bytes."""
    data = bytearray(path.read_bytes())
    at = 0
    while (at := data.find(b"PK\x01\x02", at + 1)) > 0:
        struct.pack_into("<I", data, at + 24, size)
    path.write_bytes(data)
    return path


def zeros(path, mebibytes):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as made,
        made.open("a", "w") as entry,
    ):
        for _ in range(mebibytes):
            entry.write(bytes(2**20))
    return path


def listing(path, times):
    """A directory that lists one entry many times."""
    data = zipped(path, "a").read_bytes()
    start, end = data.index(b"PK\x01\x02"), data.index(b"PK\x05\x06")
    last = bytearray(data[end:])
    struct.pack_into("<I", last, 12, (end - start) * times)
    path.write_bytes(data[:start] + data[start:end] * times + last)
    return path


def test_the_same_entries_give_the_same_bytes_however_they_are_handed_over(tmp_path):
    data = random.Random(0).randbytes(3000) * 40
    (tmp_path / "file").write_bytes(data)
    pieces = (data[at : at + 999] for at in range(0, len(data), 999))
    for name, content in {"a": data, "b": tmp_path / "file", "c": pieces}.items():
        write_archive(tmp_path / name, [("x/y.json", content), ("empty", b"")])
    assert len({(tmp_path / name).read_bytes() for name in "abc"}) == 1
    assert zipfile.ZipFile(tmp_path / "a").getinfo("empty").date_time[0] == 1980
    assert is_archive(tmp_path / "a")
    assert not any(is_archive(tmp_path / name) for name in ("file", "absent", "."))
    (out := tmp_path / "out").mkdir()
    unpack(tmp_path / "a", out)
    assert snapshot(out) == {"x/y.json": data, "empty": b""}


def test_an_archive_appears_whole_or_not_at_all_and_replaces_nothing(tmp_path):
    def failing():
        yield "a", b"x"
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_archive(tmp_path / "p", failing())
    with pytest.raises(InputError, match="no reader would open it"):
        write_archive(tmp_path / "p", [("a", b""), ("A", b"")])
    assert not list(tmp_path.iterdir())
    (tmp_path / "p").write_bytes(b"mine")
    with pytest.raises(FileExistsError):
        write_archive(tmp_path / "p", [("a", b"")])
    assert snapshot(tmp_path) == {"p": b"mine"}


ESCAPES = ["../x", "a/../../x", "/x", "..\\x", "a\\..\\..\\x", "C:x", "C:\\x", "c:/x", "\\\\host\\share\\x"]
UNSAFE = [
    "plan:stream",
    "NUL",
    "a/com1.txt",
    "a.",
    "a ",
    "PLAN~1.JSO",
    "a//b",
    "a/./b",
    "é",
    "\x1b[2J",
    "a/" * 9 + "b",
]
REFUSED = [
    *(([name], "escape") for name in ESCAPES),
    *(([name], "not safe") for name in UNSAFE),
    *((names, "duplicate") for names in (["a", "a"], ["a", "A"], ["a", "a/b"], ["a/b", "a"], ["a/b", "A/c"])),
    *(([special(kind)], "link") for kind in (stat.S_IFLNK, stat.S_IFIFO, stat.S_IFCHR)),
]


@pytest.mark.parametrize(("entries", "reason"), REFUSED)
def test_unsafe_entries_are_refused_before_anything_is_written(tmp_path, entries, reason):
    packet = zipped(tmp_path / "p", "packet.json", *entries)
    (out := tmp_path / "deep" / "out").mkdir(parents=True)
    with pytest.raises(Damage, match=reason) as refusal:
        unpack(packet, out)
    assert list(snapshot(tmp_path)) == ["p"]
    assert str(refusal.value).isprintable()


def test_folder_entries_are_harmless_and_other_compression_is_refused(tmp_path):
    unpack(zipped(tmp_path / "p", ("a/", b""), "a/b"), tmp_path)
    assert (tmp_path / "a" / "b").read_bytes() == b"x"
    with pytest.raises(Damage, match="other than deflate"):
        unpack(zipped(tmp_path / "p", "c", method=zipfile.ZIP_BZIP2), tmp_path)


def test_no_changed_or_missing_byte_gives_a_traceback_or_other_contents(tmp_path):
    write_archive(tmp_path / "p", [("a", b"hello" * 9)])
    data = (tmp_path / "p").read_bytes()
    flipped = [
        data[:at] + bytes([data[at] ^ bit]) + data[at + 1 :] for at in range(len(data)) for bit in (1, 96)
    ]
    for number, damaged in enumerate([*flipped, *(data[:at] for at in range(0, len(data), 5))]):
        (tmp_path / "p").write_bytes(damaged)
        (out := tmp_path / str(number)).mkdir()
        with suppress(Damage):
            unpack(tmp_path / "p", out)
            assert snapshot(out) in ({"a": b"hello" * 9}, {})


def test_an_archive_that_is_no_packet_is_named_as_that(tmp_path):
    done = cli("report", zipped(tmp_path / "photos.zip", "a.png"))
    assert done.code == 2
    assert "photos.zip is refused: it is an archive, but no packet" in done.err


CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (300 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_FSIZE, (2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
from darkforest.engine import InputError
from darkforest.records.saved import SavedRun
for path in sys.argv[1:]:
    try:
        SavedRun(path)
    except InputError as error:
        print(error)
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_bombs_are_refused_under_a_memory_cap(tmp_path):
    bombs = {
        zeros(tmp_path / "zeros", 320): "over-compressed",
        declaring(zeros(tmp_path / "liar", 320), 100): "damaged",
        declaring(zipped(tmp_path / "huge", "a"), 2**32 - 2): "over-compressed",
        declaring(zipped(tmp_path / "sum", *"abcdefghij"), 2**31 - 1): "over-compressed",
        listing(tmp_path / "many", archive.MAX_DIRECTORY_BYTES // 47): "too many entries",
        listing(tmp_path / "more", 1_000_000): "too many entries",
    }
    done = subprocess.run([sys.executable, "-c", CAPPED, *bombs], capture_output=True, text=True, timeout=120)
    assert done.stderr == ""
    for line, (path, reason) in zip(done.stdout.splitlines(), bombs.items(), strict=True):
        assert line.startswith(f"{path} is refused")
        assert reason in line
