"""Small invented episodes, in the layout that `kaggle-environments` saves."""

import json

# Tic-tac-toe, as the seat and the action of each move.
FIRST_WINS = [(0, 0), (1, 3), (0, 1), (1, 4), (0, 2)]
SECOND_WINS = [(0, 0), (1, 3), (0, 1), (1, 4), (0, 8), (1, 5)]
CHANCE = None  # in the place of a seat


def call(response, **fields):
    """An entry of `call_details`."""
    counts = {"prompt_tokens": 100, "generation_tokens": 20, "total_tokens": 120, "duration_secs": 1.5}
    return (
        {"model": "m-1", "prompt": "Your move.", "response": response, "finish_reason": "stop"}
        | counts
        | fields
    )


def episode(moves=FIRST_WINS, rewards=(1, -1), *, game="tic_tac_toe()", names=("ann", "bob"), id=1, **more):
    """A move is a seat and an action, and perhaps further fields of Kaggle's action. Both may be tuples, for seats
    that move at once. `last` gives, by seat, the actions of a last step that was not played.
    """
    last, statuses = more.pop("last", None), more.pop("statuses", ["DONE"] * len(names))
    history, steps = list(map(str, more.get("initialActions", ()))), [_step(names, {}), _step(names, {})]
    for seat, action, *fields in moves:
        given = dict(zip(seat, action, strict=True)) if isinstance(seat, tuple) else {seat: action}
        history.append(str(list(action) if isinstance(seat, tuple) else action))
        if seat is not CHANCE:
            said = fields[0] if fields else {"thoughts": f"Thinking in step {len(steps)}."}
            steps.append(_step(names, {each: {"submission": a, **said} for each, a in given.items()}))
    steps += [] if last is None else [_step(names, last)]
    for seat, status, reward in zip(steps[-1], statuses, rewards, strict=True):
        seat.update(status=status, reward=reward)
    name = game.partition("(")[0].removesuffix("_proxy")
    return {
        "name": f"open_spiel_{name}",
        "configuration": {"openSpielGameName": name, "openSpielGameString": game, **more},
        "info": {"EpisodeId": id, "TeamNames": list(names), "actionHistory": history},
        "steps": steps,
        "rewards": list(rewards),
        "statuses": statuses,
    }


def _step(names, actions):
    return [
        {"action": actions.get(seat, {"submission": -1}), "status": "ACTIVE"} for seat in range(len(names))
    ]


def saved(folder, *episodes):
    folder.mkdir(parents=True, exist_ok=True)
    for number, each in enumerate(episodes):
        (folder / f"{number:03}.json").write_text(json.dumps(each), encoding="utf-8")
    return folder


def of_every_kind():
    """A win with a rejected try, a forfeit, a contradicted result from an opening, and an error."""
    retried = {"call_details": [call("Final Answer: z9"), call("The corner.\nFinal Answer: 0")]}
    given_up = {
        "submission": -1,
        "actionString": "y8",
        "call_details": [call("Hmm."), call("Final Answer: y8")],
    }
    return [
        episode([(0, 0, retried), *FIRST_WINS[1:]]),
        episode(FIRST_WINS[:2], (-1, 1), id=2, names=("bob", "ann"), last={0: given_up}),
        episode(SECOND_WINS[2:], (1, -1), id=3, initialActions=[0, 3]),
        episode(FIRST_WINS[:1], (None, None), id=4, last={1: None}, statuses=["ERROR", "TIMEOUT"]),
    ]
