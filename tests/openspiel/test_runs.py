"""Tournaments, judges, reports, the viewer and packets on OpenSpiel's games."""

import json
from fractions import Fraction
from statistics import fmean
from zipfile import ZipFile

import pyspiel
import pytest

import darkforest
from darkforest.engine import Answer, InputError, Match
from darkforest.engine.chance import derive
from darkforest.games import find_game
from darkforest.games.openspiel.presentation import Presentation
from darkforest.judges.dossier import dossier
from darkforest.judges.items import Item, Subject
from darkforest.records.plan import draft_plan
from darkforest.records.saved import SavedRun
from darkforest.records.spec import load_spec
from darkforest.replays import encode_match
from support.judging import model_judge, shown, verdict
from support.pictures import drawn, played, scripted
from support.runs import cli, model, write_spec
from support.server import Response, Server
from support.viewing import view

RULES = "# Pig\n\nRoll or stop. A win pays $1 | 2."


def bots(game, *names, deals=2, **more):
    agents = [{"bot": name.partition("/")[0], "name": name} for name in names or ("random/a", "random/b")]
    return {"game": f"openspiel:{game}", "deals": deals, "seed": 1, "agents": agents} | more


def first_order(request):
    schema = request.body["response_format"]["json_schema"]["schema"]
    return json.dumps({"order": schema["properties"]["order"]["enum"][0]})


@pytest.fixture(scope="module")
def bargains(tmp_path_factory):
    """A run whose scores are not whole numbers."""
    out = tmp_path_factory.mktemp("bargains") / "run"
    darkforest.run(bots("bargaining", deals=40, options={"discount": 0.9, "max_turns": 100}), out)
    return out


def points_of(run, name):
    return [Fraction(m.outcome().scores[m.header.seats.index(name)], 10**6) for m in SavedRun(run).matches()]


def test_scores_that_are_not_whole_are_the_librarys_own_in_every_output(bargains):
    own, rival = points_of(bargains, "random/a"), points_of(bargains, "random/b")
    assert 0 < max(own) <= 10 and any(each.denominator > 1 for each in own)
    report = darkforest.report(bargains)
    assert report.headline == "score" and report.options["discount"] == "0.9"
    assert {agent.name: agent.mean_score for agent in report.agents}["random/a"] == pytest.approx(fmean(own))
    difference = cli("report", bargains, "--versus", "random/a", "random/b", "--json").json["versus"][
        "difference"
    ]
    assert difference == pytest.approx(fmean(own) - fmean(rival))
    rows = [row["score"] for row in darkforest.match_rows(bargains) if row["agent"] == "random/a"]
    assert rows == list(map(float, own))
    match, score = next((n, float(each)) for n, each in enumerate(own) if each.denominator > 1)
    assert score in cli("show", bargains, "--match", match, "--json").json["scores"]
    assert f"random/a {score}" in cli("show", bargains, "--match", match).out
    assert f"random/a {score}" in cli("show", bargains).out


def test_the_viewer_shows_points_and_the_board(tmp_path):
    darkforest.run(bots("tic_tac_toe", deals=1), tmp_path / "run")

    async def script(user):
        return await user.press(), await user.press("enter", "end")

    lobby, ending = view(tmp_path / "run", script, size=(100, 40))
    assert "000000" not in lobby + ending and "Scores: random/" in ending


def test_a_picture_shows_each_viewpoint_only_what_it_was_told():
    game, header, events = played("openspiel:first_sealed_auction", ["random"] * 2)
    before = events[: next(n for n, event in enumerate(events) if event.kind == "order")]
    values = [event.data["action"] for event in before if event.kind == "chance"]
    assert f"{values[0]},{values[1]}" in drawn(game, header, before, "referee")
    assert drawn(game, header, before, 0).splitlines()[1:] == [f"p0 val {values[0]}"]
    assert not drawn(game, header, before, "public").partition("\n")[2].strip()


def test_a_stopping_rule_bounds_points_and_not_millionths(tmp_path):
    spec = bots("matrix_pd", deals=10, stopping={"score_range": [0, 10]})
    darkforest.run(spec, tmp_path / "run")
    report = darkforest.report(tmp_path / "run")
    assert not any("outside the score_range" in each for each in report.warnings)
    for agent in report.agents:
        assert agent.mean_score == pytest.approx(fmean(points_of(tmp_path / "run", agent.name)))


def test_partners_are_not_compared_with_each_other(tmp_path):
    darkforest.run(bots("tiny_bridge_4p", *(f"random/{n}" for n in range(4)), deals=1), tmp_path / "run")
    for match in SavedRun(tmp_path / "run").matches():
        outcome = match.outcome()
        assert outcome.teams[:2] == outcome.teams[2:] and outcome.scores[:2] == outcome.scores[2:]


def test_a_model_needs_a_rulebook_which_the_user_may_supply(tmp_path):
    (tmp_path / "pig.md").write_bytes(b"\xef\xbb\xbf" + RULES.replace("\n", "\r\n").encode() + b"\r\n")
    with Server(first_order) as server:
        spec = bots("pig", deals=1, options={"winscore": 5, "horizon": 8})
        spec["agents"][0] = model(server.url)
        refused = cli("run", write_spec(tmp_path / "spec.toml", spec), "--out", tmp_path / "run")
        assert (refused.code, server.count) == (2, 0) and "rulebook_file" in refused.err
        spec["options"]["rulebook_file"] = "pig.md"
        done = cli("run", write_spec(tmp_path / "spec.toml", spec), "--out", tmp_path / "run")
        assert done.code == 0 and "Roll or stop" not in done.out
        assert server.requests[0].body["messages"][0]["content"].startswith(RULES)
    (tmp_path / "pig.md").unlink()
    darkforest.export(tmp_path / "run", tmp_path / "packet.zip")
    assert darkforest.verify(tmp_path / "packet.zip").status == "verified"
    with ZipFile(tmp_path / "packet.zip") as packet:
        assert packet.read("rulebook.md").decode().startswith(RULES)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"rulebook_file": "none.md"}, "cannot be read"),
        ({"rulebook_file": "empty.md"}, "is empty"),
        ({"rulebook_file": "long.md"}, "the limit is 20,000"),
        ({"rulebook_file": 3}, "must be the path"),
        ({"rulebook_file": "long.md", "rulebook": "Roll."}, "Leave out one"),
        ({"rulebook": "rules.md"}, "rulebook_file"),
    ],
)
def test_a_bad_rulebook_is_refused(tmp_path, options, words):
    (tmp_path / "empty.md").write_text(" \n", encoding="utf-8")
    (tmp_path / "long.md").write_text("Roll. " * 4000, encoding="utf-8")
    done = cli(
        "run", write_spec(tmp_path / "spec.toml", bots("pig", options=options)), "--out", tmp_path / "run"
    )
    assert done.code == 2 and words in done.err and "spec.toml" in done.err


def test_a_stopped_run_resumes_is_judged_and_is_published(tmp_path):
    out, is_down = tmp_path / "run", True

    def answer(request):
        if request.body["model"] == "judge-model":
            assert "000000" not in shown(request) and "Scores" not in shown(request)
            assert ") wins." not in shown(request) and "played" in shown(request)
            return verdict(request, 5)
        return Response(503) if is_down and request.number >= 3 else first_order(request)

    with Server(answer) as server:
        spec = bots("connect_four", "random", "mcts-10", deals=1, policy={"outage_retries": 0})
        spec["agents"][0] = model(server.url)
        assert darkforest.run(spec, out).root is None
        is_down = False
        assert darkforest.run(spec, out).matches == 2
        darkforest.judge(out, model_judge(server.url, rubric="strategy", mode="score"))
    darkforest.export(out, tmp_path / "packet.zip")
    found = darkforest.verify(tmp_path / "packet.zip")
    assert (found.status, found.matches) == ("verified", 2) and found.prompts


@pytest.mark.slow
def test_runs_under_options_of_any_kind_are_reported_and_published_together(tmp_path):
    runs = [tmp_path / name for name in "abc"]
    for out, komi in zip(runs, ("10.5", "7.5", "9"), strict=True):
        darkforest.run(bots("go", options={"board_size": 3, "komi": komi, "forfeit": True}), out)
    (sweep,) = darkforest.medal_table(runs).sweep
    assert [point.values["komi"] for point in sweep.points] == ["7.5", "9", "10.5"]
    assert cli("report", *runs, "--html", tmp_path / "page.html").code == 0
    assert cli("export", *runs, "--out", tmp_path / "all.zip").code == 0
    assert darkforest.verify(tmp_path / "all.zip").status == "verified"
    with pytest.raises(InputError, match="only integer options can be swept"):
        darkforest.run(bots("go", sweep={"komi": [6.5, 7.5]}), tmp_path / "sweep")


def test_flags_set_options_of_every_kind(tmp_path):
    flags = [
        "--option",
        "is_misere=False",
        "--option",
        "pile_sizes=3",
        "--agent",
        "random",
        "--agent",
        "mcts-10",
    ]
    assert cli("run", "--game", "openspiel:nim", "--deals", 1, *flags, "--out", tmp_path / "run").code == 0
    assert next(SavedRun(tmp_path / "run").matches()).header.options == {
        "is_misere": False,
        "pile_sizes": "3",
    }


def silent_against_random(name, matches, **options):
    """The mean score of a contestant that never answers, over both seats."""
    game, scores = find_game(f"openspiel:{name}"), []
    for number in range(matches):
        seed, seat = derive(bytes(32), number), number % 2
        match = Match(game, game.header(seed, ["a", "b"], **options))
        rolls = iter(derive(seed, "rival") * 10)

        def answer(view, seat=seat, rolls=rolls):
            if view.seat == seat:
                return Answer(failure="timeout")
            return Answer(view.request.legal.sample(lambda bound: next(rolls) % bound))

        scores.append(match.play(answer).points[seat])
    return fmean(scores)


def test_a_contestant_that_never_answers_is_no_better_than_random_or_forfeits():
    # Always taking the first column would score about 0.6.
    assert abs(silent_against_random("connect_four", 200)) < 0.2
    assert silent_against_random("connect_four", 10, forfeit=True) == -1


def test_the_search_is_the_default_reference_and_gives_the_same_run_on_any_workers(tmp_path):
    spec = bots("tic_tac_toe", "random", "mcts-1000", deals=8, schedule="gauntlet")
    one, two = (darkforest.run(spec, tmp_path / str(workers), workers=workers) for workers in (1, 2))
    assert one.replay_root == two.replay_root
    report = darkforest.report(one.out)
    placings = {agent.name: agent.placing for agent in report.agents}
    assert report.references == ["mcts-100"] and placings["random"] < 25 and placings["mcts-1000"] >= 50


@pytest.mark.parametrize("name", ["dark_hex", "goofspiel", "markov_soccer", "catch"])
def test_there_is_no_search_where_it_would_have_to_cheat_or_has_no_rival(name):
    assert list(darkforest.game_rules(f"openspiel:{name}").bots) == ["random"]


@pytest.mark.parametrize("schedule", ["rotation", "gauntlet"])
def test_a_cooperative_game_has_scores_and_no_wins_rating_or_placing(tmp_path, schedule):
    spec = bots("tiny_hanabi", "random/a", "random/b", "random/c", deals=6, schedule=schedule)
    spec["agents"][2]["reference"] = schedule == "gauntlet"
    darkforest.run(spec, tmp_path / "run")
    report = darkforest.report(tmp_path / "run")
    assert report.headline == "score" and report.agents[0].mean_score > 0
    assert {(agent.win_share, agent.rating, agent.placing) for agent in report.agents} == {(None, None, None)}
    shown = cli("report", tmp_path / "run").out + cli("show", tmp_path / "run", "--match", 0).out
    assert "Wins by" not in shown and " won" not in shown


def test_under_forfeit_another_spelling_of_a_legal_move_does_not_lose_the_match():
    orders = iter(["f3", "e5", "g4", "Qh4"])
    *_, events = scripted("openspiel:chess", 2, lambda view: next(orders), forfeit=True)
    assert events[-1].data["scores"] == [10**6, -(10**6)] and "failures" not in events[-1].data


@pytest.mark.parametrize(
    ("returns_type", "points"),
    [("win_loss", [1, -1]), ("point_difference", [2, -2]), ("total_points", [5, 1])],
)
def test_goofspiel_scores_as_its_rulebook_says(returns_type, points):
    bids = iter(f"bid {card}" for card in (3, 2, 2, 1))
    options = {"num_cards": 3, "points_order": "descending", "returns_type": returns_type}
    *_, events = scripted("openspiel:goofspiel", 2, lambda view: next(bids), **options)
    assert events[-1].data["scores"] == [each * 10**6 for each in points]


def test_go_ends_at_the_limit_that_is_set():
    *_, events = played("openspiel:go", ["random"] * 2, board_size=9, max_game_length=10)
    assert sum(events[-1].data["decisions"]) == 10


def test_a_fault_in_the_library_leaves_one_match_unscored_and_says_so(tmp_path, monkeypatch):
    def failing(self, state, actions):
        if not state.history() and min(actions.values()) == min(state.legal_actions()):
            raise pyspiel.SpielError("planted")

    monkeypatch.setattr(Presentation, "tell_moves", failing)
    darkforest.run(bots("amazons", deals=10), tmp_path / "run")
    unscored = sum(not match.outcome().scored for match in SavedRun(tmp_path / "run").matches())
    assert 0 < unscored < 20 and darkforest.verify(tmp_path / "run").status == "verified"
    report = darkforest.report(tmp_path / "run")
    assert any(f"{unscored} matches ended without a score" in each for each in report.warnings)
    matches = list(SavedRun(tmp_path / "run").matches())
    broken = {match.header.deal for match in matches if not match.outcome().scored}
    own = [
        m.outcome().points[m.header.seats.index("random/a")] for m in matches if m.header.deal not in broken
    ]
    (agent,) = (each for each in report.agents if each.name == "random/a")
    assert (report.deals, agent.mean_score) == (10 - len(broken), pytest.approx(fmean(own)))
    assert agent.win_share == pytest.approx(own.count(1) / len(own))


def test_two_agents_each_play_for_one_side_of_a_game_of_partners(tmp_path):
    darkforest.run(bots("tiny_bridge_4p", deals=3), tmp_path / "run")
    darkforest.run(bots("tiny_bridge_4p", deals=6), tmp_path / "run", extend=True)
    assert all(m.header.seats[:2] == m.header.seats[2:] for m in SavedRun(tmp_path / "run").matches())
    assert not any("same agents" in each for each in darkforest.report(tmp_path / "run").warnings)


def test_a_design_that_cannot_tell_agents_apart_is_pointed_out(tmp_path):
    darkforest.run(bots("tiny_hanabi"), tmp_path / "run")
    warnings = darkforest.report(tmp_path / "run").warnings
    assert any("In 4 of 4 matches, every team held the same agents" in each for each in warnings)


def test_a_stacked_deck_does_not_verify_as_a_seeded_run(tmp_path):
    game = find_game("openspiel:kuhn_poker")
    header = game.header(bytes(32), ["a", "b"])._replace(task={"id": "", "chance": [2, 0]})
    match = Match(game, header)
    match.play(lambda view: Answer(view.request.default))
    (tmp_path / "one.dfr").write_bytes(encode_match(header, match.frames))
    found = darkforest.verify(tmp_path / "one.dfr")
    assert found.status == "corrupt" and "in advance" in found.problems[0]
    with pytest.raises(InputError, match="in advance"):
        draft_plan(load_spec(bots("kuhn_poker")), tasks=[header.task])


def test_a_judge_that_is_not_shown_outcomes_sees_no_last_view(tmp_path):
    darkforest.run(bots("spades", deals=1), tmp_path / "run")
    item = Item((Subject(next(SavedRun(tmp_path / "run").matches()), 0),), None)
    hidden, told = (dossier(item, None, "seat", outcome) for outcome in (False, True))
    assert "Score: N/S" in told.context and "Score: N/S" not in hidden.context + hidden.sides[0]


def test_the_generic_picture_gives_points_and_no_score_where_there_is_none():
    _, header, events = played("openspiel:tic_tac_toe", ["random"] * 2)
    header = header._replace(game="absent@1")
    assert "scored -1," in drawn(None, header, events, "referee")
    events[-1].data["facts"] = {"scored": 0}
    assert "scored" not in drawn(None, header, events, "referee")
