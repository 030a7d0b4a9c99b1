"""The `data` command and its three formats."""

import csv
import json
import shutil
import sys
import tracemalloc
from pathlib import Path

import pytest

import darkforest
from darkforest.reports.data import TABLES, data, write_data
from support.judging import answers_run
from support.runs import bot_spec, cli, snapshot


@pytest.mark.parametrize("table", TABLES)
def test_json_lines_hold_the_rows_that_python_gets(played, tmp_path, table):
    done, rows = (
        cli("data", played[0], table, "--out", out := tmp_path / "t.jsonl", "--json"),
        data(played[0], table),
    )
    assert (rows := list(rows)) == list(map(json.loads, out.read_text().splitlines()))
    assert done.json["rows"] == len(rows)
    assert all(list(row) == done.json["columns"] for row in rows)


@pytest.mark.slow
@pytest.mark.parametrize("table", TABLES)
def test_parquet_holds_the_same_rows_and_has_its_columns_even_if_empty(played, tmp_path, table):
    parquet = pytest.importorskip("pyarrow.parquet")
    columns = write_data(played[0], table, out := tmp_path / "t.parquet").columns
    stored = parquet.read_table(out)
    assert stored.column_names == list(columns)
    assert stored.to_pylist() == list(data(played[0], table))


def test_no_cell_of_a_csv_file_is_a_formula(tmp_path):
    run = answers_run(tmp_path / "run", {"@ann": "=1+1 中"}, questions=1)
    for table in ("decisions", "chats"):
        write_data(run, table, tmp_path / f"{table}.csv")
    (decision,), (chat,) = (
        csv.DictReader((tmp_path / name).read_text(encoding="utf-8-sig").splitlines())
        for name in ("decisions.csv", "chats.csv")
    )
    assert (decision["agent"], decision["reply"], decision["cost_usd"]) == ("'@ann", "'=1+1 中", "")
    assert json.loads(chat["messages"])[-1] == {"role": "assistant", "content": "=1+1 中"}


def test_every_column_is_documented():
    page = (Path(__file__).parents[2] / "docs/results/data.md").read_text(encoding="utf-8")
    assert [name for table in TABLES.values() for name in table.columns if f"`{name}`" not in page] == []


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (("seat", "--out", "t.csv"), "Did you mean 'seats'?"),
        (("seats", "--out", "t.xlsx"), "Give a .csv, .jsonl or .parquet file"),
        (("seats", "--out", "t.csv", "--agent", "hermet"), "Did you mean 'hermit'?"),
        (("seats", "--out", "t.parquet"), "pip install 'darkforest[parquet]'"),
    ],
)
def test_bad_input_names_its_remedy_and_writes_nothing(played, tmp_path, monkeypatch, arguments, remedy):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    done = cli("data", played[0], *arguments)
    assert (done.code, snapshot(tmp_path)) == (2, {})
    assert remedy in done.err


def test_only_a_file_of_the_same_kind_is_replaced_and_never_a_runs_log(played, tmp_path):
    run = Path(shutil.copytree(played[0], tmp_path / "run"))
    (tmp_path / "link.csv").symlink_to(run / "plan.json")
    before = snapshot(run)
    for out in (tmp_path / "link.csv", next((run / "calls").glob("*.jsonl"))):
        assert cli("data", run, "seats", "--out", out).code == 2
    assert snapshot(run) == before
    (out := tmp_path / "seats.csv").write_text("old")
    assert cli("data", run, "seats", "--out", out).code == 0
    assert out.read_text().startswith("match,deal,")


@pytest.mark.parametrize("name", ["t.csv", "t.jsonl"])
def test_a_failure_half_way_leaves_the_old_file_and_nothing_else(played, tmp_path, name):
    whole = b"".join(file.read_bytes() for file in sorted((played[0] / "replays").glob("*.dfr")))
    (tmp_path / "torn.dfr").write_bytes(whole[:-50])
    (tmp_path / name).write_text("old")
    before = snapshot(tmp_path)
    assert cli("data", tmp_path / "torn.dfr", "decisions", "--out", tmp_path / name).code == 2
    assert snapshot(tmp_path) == before


@pytest.mark.slow
def test_memory_does_not_grow_with_the_rows(tmp_path):
    peaks = []
    for deals in (5, 100, 400):
        spec = bot_spec("random", {"bot": "random", "name": "other"}, deals=deals)
        darkforest.run(spec | {"game": "kuhn-poker", "options": {}}, run := tmp_path / str(deals))
        tracemalloc.start()
        write_data(run, "chats", tmp_path / "chats.csv")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] - peaks[1] < (tmp_path / "chats.csv").stat().st_size / 2
