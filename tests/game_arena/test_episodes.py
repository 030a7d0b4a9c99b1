"""Importing Kaggle's episodes: every way in which one can be laid out, can end, or can be wrong."""

import gzip
import json

import pytest
from game_arena.invented import CHANCE, FIRST_WINS, SECOND_WINS, call, episode, of_every_kind, saved

import darkforest
from darkforest.records.saved import SavedRun
from darkforest.reports.browsing.imported import saved_tries
from support.runs import cli
from support.shared import shared

pytest.importorskip("pyspiel")


@pytest.fixture
def imported(tmp_path):
    def run(*episodes):
        done = darkforest.import_run("kaggle", saved(tmp_path / "in", *episodes), tmp_path / "run")
        assert [darkforest.verify(each.out).status for each in done.runs] == ["verified"] * len(done.runs)
        return done

    return run


@pytest.fixture
def refused(tmp_path):
    def run(content):
        (file := tmp_path / "e.json").write_text(content if isinstance(content, str) else json.dumps(content))
        with pytest.raises(darkforest.InputError) as error:
            darkforest.import_run("kaggle", file, tmp_path / "run")
        assert list(tmp_path.iterdir()) == [file]
        assert str(error.value).startswith(f"{file}: ")
        return str(error.value)

    return run


def replays(run):
    return list(SavedRun(run).matches())


def inputs(replay):
    given = (event.data for event in replay.events() if event.kind in ("order", "failure"))
    return [each.get("order", each.get("kind")) for each in given]


def test_the_public_episodes_give_their_known_answers(tmp_path):
    done = darkforest.import_run("kaggle", shared("data", "kaggle"), tmp_path / "runs")
    found = {
        e.file.stem: (e.run.name, e.seats[0], e.scores, e.forfeited, e.contradicted) for e in done.episodes
    }
    assert found == {
        "chess": ("chess", "Gemini 3.1 Pro Preview-1", [1, -1], [], False),
        "chess-contradicted": ("chess", "GPT 4.1", [-1, 1], [], True),
        "chess-forfeit": ("chess", "Gemini 3.1 Pro Preview-1", [-1, 1], [0], False),
        "connect-four": ("connect_four", "Gemini 3 Flash Preview", [-1, 1], [], False),
        "mancala": ("mancala", "Gemini 2.5 Pro", [1, -1], [], False),
    }
    assert (done.root, done.contradicted, done.failed_answers, done.left_out) == (None, 1, 3, [])
    assert [darkforest.verify(run.out).status for run in done.runs] == ["verified"] * 3
    _, forfeit, whole = replays(tmp_path / "runs/chess")
    assert inputs(forfeit)[-2:] == ["Kb1", "Kc3"]
    # White moves first, from seat 1.
    first = saved_tries(tmp_path / "runs/chess", whole)[1, 1]
    source = json.loads(shared("data", "kaggle", "chess.json").read_bytes())
    assert (whole.header.seats[first.seat], first.usage.output, first.latency_s) == (
        "Claude Opus 4.8",
        167,
        4.323,
    )
    assert first.reasoning == source["steps"][2][1]["action"]["thoughts"]


def test_the_command_reports_in_words_and_in_json(tmp_path):
    folder = saved(tmp_path / "in", *of_every_kind())
    words = cli("import", "kaggle", folder, "--out", tmp_path / "a")
    assert words.code == 0
    assert "Imported 3 of 4 episodes, played by 2 agents." in words.out
    assert (
        "002.json: CONTRADICTED: the episode records the rewards 1, -1, but the rules give -1, 1" in words.err
    )
    data = json.loads(cli("import", "kaggle", folder, "--out", tmp_path / "b", "--json").out)
    assert (data["root"], data["matches"], data["contradicted"]) == (SavedRun(tmp_path / "b").root, 3, 1)
    assert [each["reason"] for each in data["left_out"]] == ["error"]
    assert cli("import", "kaggle", folder, "--out", tmp_path / "b").code == 2


def test_rejected_tries_count_as_what_they_were(imported):
    # "x(0,0)" is the library's name for a legal move, which Kaggle then failed to read.
    calls = [call('{"move": "z9"}'), call("No idea."), call("Final Answer: x(0,0)"), call("Final Answer: 0")]
    cut_off = {"submission": -1, "call_details": [call("Let me", finish_reason="length")]}
    done = imported(
        episode([(0, 0, {"call_details": calls}), *FIRST_WINS[1:]]),
        episode(FIRST_WINS[:1], id=2, last={1: {"submission": 0}}),
        episode(FIRST_WINS[:1], id=3, last={1: cut_off}),
    )
    retried, illegal, truncated = replays(done.out)
    assert inputs(retried)[:3] == ["z9", "malformed", "malformed"]
    assert retried.outcome().failures == {"illegal": [1, 0], "malformed": [2, 0]}
    assert inputs(illegal)[1:] == ["action 0", "forfeit"]
    assert (illegal.outcome().points, illegal.outcome().failures) == ([1, -1], {"illegal": [0, 1]})
    assert (truncated.outcome().points, truncated.outcome().failures) == ([1, -1], {"truncated": [0, 1]})


def test_a_rejected_move_is_not_played_even_if_it_is_one_of_our_orders(imported):
    tried = {"call_details": [call("Final Answer: forfeit"), call("Final Answer: 0")]}
    (replay,) = replays(imported(episode([(0, 0, tried), *FIRST_WINS[1:]])).out)
    assert (inputs(replay)[0], replay.outcome().points) == ("forfeit (Kaggle's notation)", [1, -1])


@pytest.mark.parametrize(
    ("ending", "reason"),
    [
        ({"last": {1: None}, "statuses": ["ERROR", "TIMEOUT"]}, "error"),
        ({"last": {1: None}, "statuses": ["DONE", "TIMEOUT"]}, "error"),
        ({"last": {1: {"submission": -2}}}, "error"),
        ({}, "unfinished"),
        ({"last": {1: {"submission": 4}}}, "unfinished"),
        ({"last": {}, "statuses": ["INACTIVE", "ACTIVE"]}, "unfinished"),
        ({"last": {}, "rewards": (None, None)}, "unfinished"),
        ({"moves": [(0, 0), (1, 0)]}, "illegal"),
        ({"moves": [*FIRST_WINS, (1, 5)]}, "illegal"),
    ],
)
def test_an_episode_without_a_sound_end_is_nobodys_loss(imported, ending, reason):
    done = imported(episode(), episode(**{"moves": FIRST_WINS[:1], "id": 2} | ending))
    assert (done.matches, [each.reason for each in done.left_out]) == (1, [reason])
    assert SavedRun(done.out).plan.record.origin.left_out == {reason: 1}


def test_in_strict_mode_a_programs_timeout_is_its_own(imported):
    ending = {"last": {1: None}, "statuses": ["DONE", "TIMEOUT"], "strictMode": True}
    outcome = replays(imported(episode(FIRST_WINS[:1], (1, None), **ending)).out)[0].outcome()
    assert (outcome.points, outcome.failures) == ([1, -1], {"timeout": [0, 1]})


def test_a_forfeit_that_pays_the_wrong_seat_is_contradicted(imported):
    (only,) = imported(episode(FIRST_WINS[:1], (-1, 1), last={1: {"submission": 99}})).episodes
    assert (only.scores, only.forfeited, only.contradicted) == ([1, -1], [1], True)


def test_draws_and_openings_are_recorded_data_and_no_orders(imported):
    # The king beats the jack, whatever the run's seed would have dealt.
    dealt = [
        episode([(CHANCE, 2), (CHANCE, 0), (0, 1), (1, 1)], (2, -2), game="kuhn_poker", id=n)
        for n in range(6)
    ]
    done = imported(*dealt, episode(SECOND_WINS[2:], (-1, 1), initialActions=[0, 3]))
    assert [each.scores for each in done.episodes] == [[2, -2]] * 6 + [[-1, 1]]
    (opened,) = replays(done.out / "tic_tac_toe")
    assert (opened.header.task["opening"], opened.outcome().decisions) == ([0, 3], [2, 2])


def test_seats_that_move_at_once(imported):
    game = "matrix_rps()"
    done = imported(
        episode([((0, 1), (1, 0))], game=game),
        episode([], (-1, 1), game=game, id=2, last={0: {"submission": 7}, 1: {"submission": 1}}),
    )
    assert [(each.scores, each.forfeited) for each in done.episodes] == [([1, -1], []), ([-1, 1], [0])]


def test_heads_up_poker_is_holdem_and_its_forfeit_has_no_score(imported):
    hand = (
        "universal_poker(betting=nolimit,bettingAbstraction=fullgame,blind=2 1,calcOddsNumSims=1000000,"
        "firstPlayer=2 1 1 1,numBoardCards=0 3 1 1,numHoleCards=2,numPlayers=2,numRanks=13,numRounds=4,numSuits=4,"
        "stack=200 200)"
    )
    game = f"repeated_poker(max_num_hands=1,reset_stacks=True,rotate_dealer=True,universal_poker_game_string={hand})"
    cards = [(CHANCE, card) for card in (5, 17, 30, 44)]
    done = imported(
        episode([*cards, (1, 10), (0, 0)], (-2, 2), game=game),
        episode([*cards, (1, 0)], (1, -1), game=hand, id=2),
        episode(cards, (1, -1), game=game, id=3, last={1: {"submission": 3}}),
    )
    assert [run.game.partition("@")[0] for run in done.runs] == ["openspiel:no_limit_holdem"]
    assert ([each.scores for each in done.episodes], done.contradicted) == ([[-2, 2], [1, -1], None], 0)
    assert replays(done.out)[2].outcome().violations(1) == 1


def test_go_takes_its_size_from_the_game_that_was_loaded(imported):
    usual = {"board_size": 9, "komi": 7.5, "max_game_length": 162}
    passes = [(0, 169), (1, 169)]
    by_string = episode(passes, (-1, 1), game="go(board_size=13)", openSpielGameParameters=usual)
    by_string["specification"] = {"configuration": {"openSpielGameParameters": {"default": usual}}}
    resolved = episode(passes, game="go_proxy(board_size=9)", id=2, openSpielGameParameters=usual)
    resolved["info"]["openSpielGameStringResolved"] = "go_proxy(board_size=13,komi=-0.5,max_game_length=338)"
    done = imported(by_string, resolved)
    assert {run.out.name: run.options for run in done.runs} == {
        "go": {"seats": 2, "board_size": 13, "forfeit": True},
        "go-2": {"seats": 2, "board_size": 13, "forfeit": True, "komi": "-0.5", "max_game_length": 338},
    }
    assert done.contradicted == 0


def test_the_oldest_layout_has_only_steps_and_no_names(imported):
    old = episode()
    del old["info"], old["rewards"]
    (only,) = imported(old).episodes
    assert (only.seats, only.scores, only.recorded) == (["player 0", "player 1"], [1, -1], [1, -1])


def test_reasoning_and_usage_in_each_layout(imported):
    long = "Because. " * 2000 + "\x1b[2J\ud83d"
    older = {
        "main_response": "Final Answer: 3",
        "main_response_and_thoughts": "Privately... Final Answer: 3",
        "request_for_logging": {"model": "old", "messages": [{"content": [{"text": "Play."}]}]},
        "prompt_tokens": 10,
        "generation_tokens": 5,
        "total_tokens": 115,
    }
    said = {"thoughts": "Final Answer: 3", "generate_returns": [json.dumps(older)]}
    done = imported(episode([(0, 0, {"thoughts": long}), (1, 3, said), *FIRST_WINS[2:]]))
    tries = saved_tries(done.out, replays(done.out)[0])
    first, second = tries[1, 1], tries[2, 1]
    assert first.reasoning == long[:-1] + "\ufffd"
    assert (first.usage.input, first.usage.output, first.latency_s) == (None, None, None)
    assert (second.reasoning, second.reply) == ("Privately... Final Answer: 3", "Final Answer: 3")
    assert (second.model, second.prompt, second.usage.output, second.usage.reasoning) == (
        "old",
        "Play.",
        105,
        100,
    )


def test_a_copy_counts_once_however_it_is_saved(tmp_path):
    folder = saved(tmp_path / "in", episode(), episode(id=2, names=("ann\x1b[31m", "ann\x1b[31m")))
    text = json.dumps(episode(), indent=2)
    (folder / "bom.json").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    (folder / "more").mkdir()
    (folder / "more/packed.json.gz").write_bytes(gzip.compress(text.encode()))
    (folder / "logs.json").write_text("[]")
    done = darkforest.import_run("kaggle", folder, tmp_path / "run")
    assert [each.reason for each in done.left_out] == ["duplicate", "unsupported", "duplicate"]
    assert (done.matches, done.models) == (2, ["ann", "ann\ufffd[31m", "bob"])


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('{"name": "open_spiel_chess", "steps": [', "is not one whole JSON document"),
        ({"name": "connectx", "configuration": {}, "steps": []}, "'connectx', whose rules are Kaggle's own"),
        (
            episode(game="efg_game(filename=game.efg)"),
            "openspiel:efg_game is refused: it reads its game from a file",
        ),
        (
            episode(game="bargaining(instances_file=deals.txt)"),
            "its parameter 'instances_file' is 'deals.txt'",
        ),
        (
            episode(game="phantom_go(max_game_length=5)"),
            "'max_game_length' is 5, but openspiel:phantom_go is played only",
        ),
        (episode(game="go(board_size=900)"), "board_size"),
        (episode(game="negotiation"), "draws for itself"),
        (episode() | {"name": "open_spiel_go"}, "does not name one game"),
        (episode([(0, "x")]), "info.actionHistory[1]: must be an action's number"),
        (episode() | {"rewards": [1]}, "rewards: has 1 entries, but the game has 2 seats"),
        (episode([(CHANCE, 1), (CHANCE, 1)], game="kuhn_poker"), "action 2, 1, is no possible outcome"),
        (episode([(0, 0), (1, 0)]), "action 2, 0, is not legal for seat 1"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_bad_input_is_named_and_leaves_nothing(refused, content, words):
    assert words in refused(content)


def test_a_readjudication_keeps_the_seats_and_the_draws(imported, tmp_path):
    dealt = episode([(CHANCE, 2), (CHANCE, 0), (0, 1), (1, 1)], (2, -2), game="kuhn_poker")
    again = tmp_path / "again"
    darkforest.readjudicate(imported(dealt).out, again, options={"rulebook": "Other words."})
    assert darkforest.verify(again).status == "verified"
    assert [replay.outcome().points for replay in replays(again)] == [[2, -2]]


def test_a_legal_go_point_that_kaggle_did_not_take_is_no_violation(imported):
    tries = {
        "call_details": [call("Final Answer: c3"), call("Final Answer: z99"), call("Final Answer: pass")]
    }
    done = imported(episode([(0, 81, tries), (1, 81)], (-1, 1), game="go(board_size=9)"))
    assert replays(done.out)[0].outcome().failures == {"illegal": [1, 0], "malformed": [1, 0]}
