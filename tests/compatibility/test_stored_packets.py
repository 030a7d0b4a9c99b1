"""A packet that was published verifies under every later release."""

from dataclasses import make_dataclass
from pathlib import Path
from unittest import mock

import pytest

from darkforest.packets.manifest import Manifest
from darkforest.packets.summary import EDITIONS
from darkforest.packets.tables import Recount, packet_tables
from darkforest.records.plan import PLAN_FORMAT
from darkforest.reports.method import EARLIEST_EDITION, EDITION, METHODS
from darkforest.tournaments import judge, run
from support.releases import edit_json, exported, few_resamples, unzipped, verified
from support.runs import bot_spec
from support.tables import printed

STORED = Path(__file__).parents[1] / "golden" / "packets"


@pytest.mark.parametrize("edition", EDITIONS)
@pytest.mark.parametrize(("name", "status"), [("judged", "partial"), ("rerun", "verified")])
@pytest.mark.slow
def test_a_stored_packet_verifies(name, status, edition):
    found = verified(STORED / f"{name}-{edition}.zip")
    assert (found["status"], found["problems"], found["edition"]) == (status, [], edition)


@pytest.mark.parametrize("edition", [edition for edition in EDITIONS if edition >= 3])
@pytest.mark.slow
def test_a_stored_packet_of_a_judged_gauntlet_verifies(edition):
    found = verified(STORED / f"gauntlet-{edition}.zip")
    assert (found["status"], found["problems"], found["edition"]) == ("verified", [], edition)


@pytest.mark.slow
def test_verify_names_an_earlier_edition_and_only_that():
    shown = printed("verify", STORED / "rerun-1.zip", "--workers", 1)
    assert "verified:" in shown and "Its tables are of edition 1" in shown
    assert "edition" not in printed("verify", STORED / f"rerun-{EDITION}.zip", "--workers", 1)


@pytest.mark.slow
def test_a_new_run_cannot_be_published_by_the_old_method(tmp_path):
    out = run(bot_spec(), tmp_path / "run").out
    with mock.patch.multiple("darkforest.packets.exporting", EDITION=1, CURRENT=METHODS[1]):
        packet = exported(out, tmp_path / "p.zip")
    found = verified(packet)
    assert found["status"] == "corrupt"
    assert "names edition 1" in found["problems"][0] and "edition 2 or later" in found["problems"][0]


def test_every_plan_format_has_an_earliest_edition():
    assert list(EARLIEST_EDITION) == list(range(1, PLAN_FORMAT + 1))
    assert set(EARLIEST_EDITION.values()) <= set(EDITIONS)


def with_more(table):
    def compute(saved, method):
        data = table.compute(saved, method)
        if not isinstance(data, dict):
            parts = vars(data) | {"new": 1}
            if "budget" in parts:
                parts["budget"] = parts["budget"] | {"new_limit": 1}
            return make_dataclass("Later", parts)(**parts)
        rows = {"judges": [row | {"new_column": 1} for row in data["judges"]]} if table.rows else {}
        return data | rows | {"new": 1}

    return table._replace(compute=compute)


def test_a_later_release_may_add_fields_and_reword_the_summary(tmp_path, monkeypatch):
    class Later(Manifest):
        new: int = 0

    judge(out := run(bot_spec(), tmp_path / "run").out, "cooperation")
    with few_resamples():
        packet = exported(out, tmp_path / "p.zip")
        tables = packet_tables()
        for name in ("run", "standings", "judges", "receipt"):
            tables[name] = with_more(tables[name])
        monkeypatch.setattr("darkforest.packets.checking.packet_tables", lambda: tables)
        monkeypatch.setitem(EDITIONS, max(EDITIONS) + 1, lambda *_: {"README.md": b"Other words."})
        monkeypatch.setattr("darkforest.packets.manifest.Manifest", Later)
        found = verified(packet)
    assert (found["status"], found["unpublished"]) == ("verified", ["new", "new_column", "new_limit"])


@pytest.mark.parametrize("name", ["critic", "time"])
def test_a_key_that_is_data_cannot_be_left_out(name):
    actual = {"failures": {name: {"count": 1}}}
    assert list(Recount(True).differences({"failures": {}}, actual)) == [f"failures.{name} is left out"]
    assert list(Recount(True).differences({"failures": {name: {}}}, actual))


@pytest.mark.slow
def test_a_later_edition_asks_for_an_upgrade(tmp_path):
    folder = unzipped(STORED / "rerun-1.zip", tmp_path / "p")
    edit_json(folder / "packet.json", lambda manifest: manifest.update(edition=999))
    assert "later edition; upgrade" in verified(folder)["problems"][0]
