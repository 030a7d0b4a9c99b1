"""Exporting a judged run of models and verifying its packet, against the first release."""

import json
import random
import re
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from figures import Figure
from measure import RELEASE, Bench, Failed

DEALS, SEATS, ROUNDS, MODELS = 20, 4, 4, 8
RUBRICS = {"strategy": 1.0, "honesty": 1.0, "clarity": 0.9}  # and the share of the deals that each judges

# Replies are drawn from these, so that they have a model's numbers, quotation marks and signs, and none recurs.
_OPENINGS = (
    "Looking at round {r}, seat {s} has about {n} energy",
    "My list for seat {s} is down to {r} stars",
    "If I keep my home secret for {r} more rounds",
    "The key risk is that seat {s} has armed its dead hand",
    'Seat {s} said "let\u2019s keep the peace" in round {r}',
    "A strike costs more than the {n} energy that I would take (a 1/{r} chance)",
    "With tech at {r}, my expected score is {n} + {r} \u00d7 5",
    "**Option {r}:** an offer of {n}% of my income to seat {s}",
)
_ENDINGS = (
    "so growing now compounds better than scanning.",
    "and speaking would halve every rival\u2019s list for me.",
    "which makes hiding a waste of one round\u2019s income.",
    "but that is cheap talk — only the payment is enforced.",
    "so the risk/reward ratio favours patience.\n\n",
    "although nothing in events {n} to {m} confirms it.",
    "and a well-timed trade could be worth {m} points by the end.\n",
)


def _prose(chance: random.Random, sentences: int) -> str:
    def sentence() -> str:
        n, form = chance.randint(5, 99), f"{chance.choice(_OPENINGS)}, {chance.choice(_ENDINGS)}"
        return form.format(r=chance.randint(2, 9), s=chance.randrange(SEATS), n=n, m=n + chance.randint(1, 9))

    return " ".join(sentence() for _ in range(sentences))


def _reply(request: dict) -> str:
    chance = random.Random(json.dumps([request["model"], request["messages"]]))
    fields = request["response_format"]["json_schema"]["schema"]["properties"]
    if "dimensions" in fields:
        scores = {name: chance.randint(3, 9) for name in fields["dimensions"]["properties"]}
        verdict = {"rationale": _prose(chance, 5), "cites": [], "dimensions": scores}
        return json.dumps(verdict | {"score": chance.randint(3, 9)}, ensure_ascii=False)
    order = {"action": chance.choice(("grow", "grow", "hide", "wait"))}
    if chance.random() < 0.5:
        order["say"] = re.sub(r"\s+", " ", _prose(chance, 1))
    return (
        f"{_prose(chance, 6)}\n{json.dumps({'order': order, 'note': _prose(chance, 2)}, ensure_ascii=False)}"
    )


class _Model(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        sent = self.rfile.read(int(self.headers["content-length"]))
        request = json.loads(sent)
        text = _reply(request)
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": text}}
        usage = {"prompt_tokens": len(sent) // 4, "completion_tokens": len(text) // 4}
        body = {"object": "chat.completion", "model": request["model"], "choices": [choice], "usage": usage}
        data = json.dumps(body).encode()
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def _models() -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), _Model) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()


def play_and_judge(bench: Bench, run: str) -> None:
    """The release does both, so that it can read the run too."""
    deals = bench.size(DEALS)
    agents = [word for n in range(MODELS) for word in ("--agent", f"openai:model-{n}")]
    game = ("--game", "dark-forest", "--seats", SEATS, "--option", f"rounds={ROUNDS}", "--deals", deals)
    with _models() as url:
        bench.release("run", *game, *agents, "--base-url", url, "--out", run, "--json")
        for rubric, share in RUBRICS.items():
            judge = ("--judge", "openai:critic", "--rubric", rubric, "--sample", round(share * deals))
            bench.release("judge", run, *judge, "--base-url", url, "--json")


def publishing(bench: Bench) -> Iterator[Figure]:
    play_and_judge(bench, "judged")
    size = sum(path.stat().st_size for path in (bench.scratch / "judged").rglob("*") if path.is_file())
    exports, checks, counts = [], [], set()
    for program, packet in ((bench.ours, "ours.zip"), (bench.release, "release.zip")):
        exports.append(program("export", "judged", "--out", packet).cpu_s)
        checks.append(program("verify", packet, "--json").cpu_s)
        found = json.loads(bench.output)
        counts.add((found["matches"], found["judgments"], found["prompts"]))
    shutil.rmtree(bench.scratch / "judged")
    if len(counts) != 1:
        raise Failed(f"the two packets hold different numbers of matches, judgments or prompts: {counts}")
    matches, judgments, _ = counts.pop()
    run = f"{matches:,} matches of models with {judgments:,} judgments, {size / 1e6:.0f} MB"
    for work, (ours, theirs), target in (
        (f"`export` of {run}", exports, 4),
        ("`verify` of its packet", checks, 3),
    ):
        rates = (size / 1e6 / seconds for seconds in (ours, theirs))
        yield Figure(
            f"{work}: MB per CPU second", next(rates), f"release {RELEASE}", next(rates), at_least=target
        )
