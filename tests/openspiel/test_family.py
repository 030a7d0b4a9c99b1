"""Names, the allow-list, the library's version and the status that `rules` gives."""

import json
import subprocess
import sys
from dataclasses import replace

import pyspiel
import pytest

import darkforest
from darkforest.engine import InputError, Match, Secret, find_leaks
from darkforest.games import families, find_game, libraries
from darkforest.games.openspiel import names, refusal
from darkforest.games.openspiel.library import load_game
from darkforest.games.openspiel.listing import entry
from darkforest.replays import encode_match
from support.runs import cli, snapshot

SPEC = {"game": "openspiel:pig", "deals": 2, "seed": 1, "options": {"winscore": 10}}
SPEC["agents"] = [{"bot": "random", "name": name} for name in "ab"]


@pytest.fixture
def installed(monkeypatch):
    """Pretend that another version of the library is installed, or None."""

    def install(version):
        for module in (families, libraries):
            monkeypatch.setattr(module, "installed_version", lambda package: version)
        find_game.cache_clear()

    yield install
    find_game.cache_clear()


def test_every_spelling_of_a_name_gives_the_id_with_the_librarys_version():
    for name in ("openspiel:chess", "openspiel:chess@1", "openspiel:chess@1+2.0.2"):
        assert find_game(name).id == "openspiel:chess@1+2.0.2"
    assert find_game("openspiel:chess@1+1.6").rules_hash != find_game("openspiel:chess").rules_hash


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("openspiel:Chess", "Did you mean 'openspiel:chess'"),
        ("openspiel:efg_game", "is refused: it reads its game from a file"),
        ("openspiel:misere", "is refused: it loads another game"),
        ("openspiel:chess(chess960=true)", "there is no game"),
        ("openspiel:../chess", "there is no game"),
        ("openspiel:", "there is no game"),
        ("openspiel:chess@2", "there is no version"),
        ("openspiel:chess@1+2;rm", "there is no version"),
        ("chess", "openspiel:NAME"),
    ],
)
def test_a_name_that_is_not_listed_is_refused(name, words):
    with pytest.raises(InputError, match=words):
        find_game(name)


def test_each_of_the_librarys_games_is_listed_or_refused_for_a_reason():
    loaded = {entry(name).load for name in names()}
    native = [name for name in pyspiel.registered_names() if not name.startswith("python_")]
    assert [name for name in native if name not in loaded and not refusal(name)] == []


def test_the_list_says_of_each_game_what_the_library_does():
    for name in names():
        listing, game = entry(name), find_game(f"openspiel:{name}")
        loaded = load_game(listing, game.defaults, listing.seats.default)
        kind = loaded.get_type()
        assert loaded.num_players() == listing.seats.default, name
        assert listing.hides(game.defaults) == (kind.information.name == "IMPERFECT_INFORMATION"), name
        assert listing.at_once == (kind.dynamics.name == "SIMULTANEOUS"), name
        assert listing.seeded == (kind.chance_mode.name == "SAMPLED_STOCHASTIC"), name
        assert not listing.can_forfeit or kind.utility.name == "ZERO_SUM", name
        assert not any("file" in option for option in listing.options), name


def test_a_strangers_header_cannot_pass_the_library_a_file_or_a_huge_board(tmp_path):
    for name, options in (("bargaining", {"instances_file": "secrets.txt"}), ("go", {"board_size": 10**9})):
        header = find_game(f"openspiel:{name}").header(bytes(32), ["a", "b"], **options)
        (tmp_path / "one.dfr").write_bytes(encode_match(header, []))
        found = darkforest.verify(tmp_path / "one.dfr")
        assert found.status == "corrupt" and next(iter(options)) in found.problems[0]


def test_options_that_do_not_go_together_are_refused_before_play(tmp_path):
    options = {"allow_repeated_shots": False, "board_height": 5, "board_width": 5}
    with pytest.raises(InputError, match="OpenSpiel refuses these options"):
        darkforest.run(SPEC | {"game": "openspiel:battleship", "options": options}, tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("version", "here"), [("2.1.0", "but 2.1.0 is installed"), (None, "is not installed")]
)
def test_another_version_of_the_library_is_named_and_never_called_corrupt(tmp_path, installed, version, here):
    run, packet = tmp_path / "run", tmp_path / "packet.zip"
    darkforest.run(SPEC, run)
    darkforest.export(run, packet)
    before, report = snapshot(run), darkforest.report(run)
    installed(version)
    for path in (run, packet, next((run / "replays").iterdir())):
        found = darkforest.verify(path)
        assert found.status == "incomplete", found.problems
        assert any(here in each and "pip install open_spiel==2.0.2" in each for each in found.problems)
    with pytest.raises(InputError, match=r"pip install open_spiel==2\.0\.2"):
        darkforest.run(SPEC, run)
    assert darkforest.report(run) == report
    assert cli("show", run, "--match", 0).code == 0
    assert snapshot(run) == before


def test_runs_under_two_versions_of_the_library_are_not_pooled(tmp_path, installed):
    darkforest.run(SPEC, tmp_path / "old")
    installed("2.1.0")
    darkforest.run(SPEC, tmp_path / "new")
    tables = darkforest.medal_table([tmp_path / "old", tmp_path / "new"]).games
    assert [table.game for table in tables] == ["openspiel:pig@1+2.0.2", "openspiel:pig@1+2.1.0"]


def test_listing_the_games_imports_neither_library():
    script = (
        "import sys, darkforest; [darkforest.list_games(each) for each in (None, 'openspiel', 'textarena')];"
        "sys.exit(bool({'pyspiel', 'textarena'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script], timeout=120).returncode == 0


def test_rules_gives_a_family_a_few_lines_and_each_of_its_games_a_status():
    listed = cli("rules").out
    assert len(listed.splitlines()) < 24 and "openspiel:NAME" in listed and "textarena:NAME" in listed
    family = cli("rules", "--json").json["families"][0]
    games = {
        each["game"].partition("@")[0]: each for each in cli("rules", "openspiel", "--json").json["games"]
    }
    assert family["games"] == len(games) >= 100
    assert family["with_rulebook"] == sum(each["has_rulebook"] for each in games.values()) >= 12
    for name, status in {"hanabi": (True, True), "pig": (False, True), "skat": (False, False)}.items():
        assert (
            games[f"openspiel:{name}"]["has_rulebook"],
            games[f"openspiel:{name}"]["leak_tested"],
        ) == status
    (row,) = (line for line in cli("rules", "openspiel").out.splitlines() if line.startswith("skat"))
    assert row.split()[:5] == ["skat", "3", "no", "not", "tested"]


def test_a_secret_that_nobody_can_place_is_not_tested_and_never_passed():
    done = cli("rules", "check", "openspiel:coordinated_mp", "--matches", 2, "--json")
    statuses = {check["name"]: check["status"] for check in done.json["checks"]}
    assert statuses.pop("leaks") == "not tested" and set(statuses.values()) == {"passed"}
    assert (done.code, done.json["passed"], done.json["failed"]) == (0, False, False)


def test_a_leak_that_can_be_found_still_fails_a_game_with_unknown_secrets():
    game = find_game("openspiel:tiny_bridge_4p")

    def telling(table):
        play, orders = game.play(table), None
        try:
            while True:
                orders = yield play.send(orders)
                table.tell("news", "all", text=json.dumps(table.failures))
        except StopIteration as stop:
            return stop.value

    assert find_leaks(game, matches=3).not_tested == ["chance", "moves"]
    assert [leak.secret for leak in find_leaks(replace(game, play=telling), matches=3).leaks] == [
        "failed try"
    ]
    ruled_out = replace(game, secrets=[Secret.unknown("chance").only_if(lambda options, seats: seats > 4)])
    assert find_leaks(ruled_out, matches=1).not_tested == []


def test_where_something_is_hidden_a_seat_is_told_only_the_librarys_view_of_it():
    game = find_game("openspiel:skat")
    match = Match(game, game.header(bytes(32), ["a"] * 3))
    view = match.pending[0].view
    assert [event.kind for event in view.events] == ["view"]
    assert game.situation(view).startswith("PlPos:0|")
