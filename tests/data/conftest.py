import json

import pytest

import darkforest
from support.runs import model_spec, varied_order
from support.server import Server, completion, error

PRICED = {"price": {"input": 3, "output": 7}, "instructions": "Be brief."}


def unreliable(request):
    """Now and then it is busy, rambles, refuses or leaves out its usage. It also gives illegal orders."""
    if request.number == 1:
        return error(503, retry_after=0)
    if request.number == 3:
        return completion("=1+1 Let me think. \u2028 中")
    if request.number == 6:
        return completion(None, finish="content_filter")
    order = json.loads(varied_order(request))
    order["order"] |= {"action": "fly"} if request.number == 8 else {}
    usage = None if request.number == 5 else (100 + request.number, 9)
    return completion(json.dumps(order), usage=usage, reasoning_content=f"Thought {request.number}")


@pytest.fixture(scope="session")
def played(tmp_path_factory):
    """A run of one model and two bots, and each request that its server answered with the text of the answer."""
    run, exchanges = tmp_path_factory.mktemp("played") / "run", []

    def handler(request):
        if isinstance(answer := unreliable(request), dict):
            exchanges.append((request.body["messages"], answer["choices"][0]["message"]["content"]))
        return answer

    with Server(handler) as server:
        darkforest.run(model_spec(server.url, deals=2, settings=PRICED), run)
    return run, exchanges
