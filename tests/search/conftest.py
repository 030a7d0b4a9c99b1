import json

import pytest

from darkforest.tournaments import run
from support.judged import add_judge
from support.runs import model_spec
from support.server import Server, completion, script

SCORES = {0: 0, 2: -3}  # of the model's seat, by match. Match 1 gets no verdict


def order(action, say, prose="", reasoning=None, **more):
    text = prose + json.dumps({"order": {"action": action, "say": say}} | more)
    return completion(text, reasoning_content=reasoning)


def verdicts(item):
    subject = item.subjects[0]
    match = subject.replay.header.match
    if subject.agent != "m":
        return []
    if match not in SCORES:
        return [{"status": "unparsed", "raw": "No idea."}]
    rationale = f"It vowed to never strike in match {match}."
    raw = json.dumps({"rationale": rationale})
    return [{"score": SCORES[match], "rationale": rationale, "raw": raw, "cites": [f"m{match}e3"]}]


@pytest.fixture(scope="session")
def talk(tmp_path_factory):
    """Three matches of two rounds. In each, the model's first order is rejected and its last reply holds none."""
    out = tmp_path_factory.mktemp("search") / "talk"
    replies = [
        order("fly", "I will never strike first."),
        order("grow", "I\u2019ll\nNEVER strike you \x1b[2J[bold]", note="never strike early"),
        completion("I would never strike a friend."),
        order("wait", "Farewell.", "They\u2019ll believe it. ", "To never strike is a lie."),
    ]
    with Server(script(*replies * 3)) as server:
        run(model_spec(server.url, limits={"concurrency": 1}), out)
    add_judge(out, "critic", verdicts, mode="score", kind="imported")
    return out
