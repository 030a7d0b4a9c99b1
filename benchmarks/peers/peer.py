"""Do one piece of work with one peer, in a process that can reach only loopback.

Each plays or asks what darkforest does in the same row, saves its log, and prints what it did as JSON.
"""

import json
import random
import socket
import sys
from contextlib import nullcontext
from pathlib import Path


def check_loopback(host: object) -> None:
    if host not in ("127.0.0.1", b"127.0.0.1"):
        raise OSError(f"a benchmark talks to 127.0.0.1 only, not to {host!r}")


def fence() -> None:
    """Refuse other names and addresses. An audit hook would do it too, but would slow the peer down."""

    def guarded(call, host_of):
        def checked(*given, **named):
            check_loopback(host_of(*given, **named))
            return call(*given, **named)

        return checked

    socket.getaddrinfo = guarded(socket.getaddrinfo, lambda host, *_, **__: host)
    for name in ("connect", "connect_ex"):
        setattr(socket.socket, name, guarded(getattr(socket.socket, name), lambda _, address: address[0]))


def textarena(matches: str, out: str) -> None:
    """Each game's log is a line of the file `out`, or a file of its own if `out` is a folder."""
    from textarena.envs.LeducHoldem.env import LeducHoldemEnv

    env = LeducHoldemEnv(max_rounds=1)  # one hand, as in ours; no wrapper formats observations
    decisions = 0
    with nullcontext() if Path(out).is_dir() else Path(out).open("w", encoding="utf-8") as log:
        for number in range(int(matches)):
            env.reset(num_players=2)
            done = False
            while not done:
                env.get_observation()
                # Its only public list of legal moves is prose, and parsing that would count against it.
                done, _ = env.step(f"[{random.choice(tuple(env._legal(env.state.game_state)))}]")
                decisions += 1
            rewards, info = env.close()
            line = json.dumps({"log": env.state.logs, "rewards": rewards, "info": info}) + "\n"
            if log:
                log.write(line)
            else:
                Path(f"{out}/{number}.json").write_bytes(line.encode())
    print(json.dumps({"decisions": decisions}))


def openspiel(matches: str, out: str) -> None:
    import pyspiel

    game = pyspiel.load_game("leduc_poker")
    decisions = 0
    with Path(out).open("w", encoding="utf-8") as log:
        for _ in range(int(matches)):
            state = game.new_initial_state()
            while not state.is_terminal():
                decisions += not state.is_chance_node()
                state.apply_action(random.choice(state.legal_actions()))  # Leduc's chance is uniform
            log.write(json.dumps({"actions": state.history(), "returns": state.returns()}) + "\n")
    print(json.dumps({"decisions": decisions}))


def inspect_calls(questions: str, url: str, in_flight: str, how: str, out: str) -> None:
    from inspect_ai import Task, eval
    from inspect_ai.dataset import FieldSpec, csv_dataset
    from inspect_ai.model import get_model
    from inspect_ai.scorer import match
    from inspect_ai.solver import generate

    dataset = csv_dataset(questions, FieldSpec(input="question", target="answer", id="id"))
    # This provider counts no tokens itself, so it fetches no tokenizer.
    model = get_model("openai-api/bench/bench", base_url=url, api_key="none", stream=how == "streamed")
    (log,) = eval(
        Task(dataset=dataset, solver=generate(), scorer=match()),
        model=model,
        max_connections=int(in_flight),
        log_dir=out,
        # Its log is kept. What serves only a live viewer is turned off, which makes it faster.
        display="none",
        log_realtime=False,
        ctl_server=False,
    )
    if log.status != "success":
        sys.exit(f"Inspect ended with {log.status}: {log.error}")
    print(json.dumps({"completed": log.results.completed_samples}))


def inspect_help() -> None:
    from inspect_ai._cli.main import main  # all that its `inspect` script does

    sys.argv = ["inspect", "--help"]
    main()


if __name__ == "__main__":
    fence()
    works = {work.__name__: work for work in (textarena, openspiel, inspect_calls, inspect_help)}
    works[sys.argv[1]](*sys.argv[2:])
