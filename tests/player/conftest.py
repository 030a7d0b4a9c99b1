import json
import re
from types import SimpleNamespace

import pytest

from darkforest.records.saved import SavedRun
from darkforest.reports.player.steps import Step
from darkforest.reports.player.texts import text_of
from darkforest.tournaments import run
from support.judged import add_judge
from support.runs import bot_spec, model
from support.server import Server, completion

MARKUP = "</script><img src=x onerror=alert(1)><!--<script>"


@pytest.fixture(scope="session")
def hostile(tmp_path_factory):
    """A model whose every text is markup, and says what it is. In `match` it sits in seat 0, and tells seat 1."""
    out, name = tmp_path_factory.mktemp("hostile") / "run", "</script><b>NAME"
    texts = {
        kind: f"{kind.upper()} {MARKUP}\u202e😀"
        for kind in ("speech", "note", "reasoning", "instructions", "rationale", "voter")
    }
    order = {"action": "grow", "say": texts["speech"], "to": 1}
    reply = json.dumps({"order": order, "note": texts["note"]}, indent=3)
    answer = completion(reply, model="/somebody/small.gguf", reasoning_content=texts["reasoning"])
    with Server(lambda request: answer) as server:
        agent = model(server.url, name, instructions=texts["instructions"])
        run(bot_spec(agent, "hermit", "trader", rounds=2), out)
    replay = next(each for each in SavedRun(out).matches() if each.header.seats[0] == name)
    match = replay.header.match
    spoken = next(index for index, event in enumerate(replay.events()) if event.kind == "message")
    verdict = {"score": 1.0, "rationale": texts["rationale"], "voter": texts["voter"]}
    cites = {"cites": [f"m{match}e{spoken}"]}
    add_judge(
        out,
        "<i>JUDGE",
        lambda item: [verdict | cites] * (item.subjects[0].replay.header.match == match),
        mode="score",
        kind="imported",
    )
    return SimpleNamespace(out=out, match=match, name=name, spoken=spoken, texts=texts, markup=MARKUP)


@pytest.fixture(scope="session")
def liars(tmp_path_factory):
    out = tmp_path_factory.mktemp("liars") / "run"
    agents = [{"bot": bot} for bot in ("liar", "credulous", "honest")]
    options = {"rounds": 3, "seats": 3}
    run({"game": "first-contact", "deals": 1, "seed": 3, "options": options, "agents": agents}, out)
    return out


class Played:
    """The match in a page, read back."""

    def __init__(self, page):
        self.data = json.loads(re.search(r'data-match="\w+">(.*?)</script>', page)[1])
        self.entries = [
            each if isinstance(each, str) else [tuple(p) if isinstance(p, list) else p for p in each]
            for each in self.data["texts"]
        ]
        self.views = {view["name"]: [Step(*step) for step in view["steps"]] for view in self.data["views"]}
        self.notices = self.data["heading"]["notices"]

    def text(self, number):
        return text_of(self.entries, number)

    def all_text(self):
        return "\n".join([*map(self.text, range(len(self.entries))), json.dumps(self.data["judges"])])

    def passages(self, seat):
        """Of each of the seat's decisions, by the first word of their titles."""
        return [
            {title.split()[0]: self.text(number) for title, number, _ in decision["passages"]}
            for decision in self.data["decisions"].values()
            if decision["seat"] == seat
        ]


@pytest.fixture(scope="session")
def played():
    return Played
