"""Any stream, error or result of a batch becomes a record that can be read back, and any list of models a cap.

An input is a line that names a wire format and a kind, and then the server's bytes. A stream reads the same
wherever the network divides it. No connection is made.
"""

import asyncio
import json
from functools import cache

from darkforest.providers.attempt import Request
from darkforest.providers.batching.service import FORMATS
from darkforest.providers.bodies import parse
from darkforest.providers.defaults import default_cap
from darkforest.providers.listing import read_listing
from darkforest.providers.messages import Prompt, Turn
from darkforest.providers.preflight import cautions
from darkforest.providers.reading.thinking import reasoning_of, without_thinking
from darkforest.providers.settings import ModelSettings
from darkforest.providers.spend import Spend, read_reply
from darkforest.providers.streams import ASSEMBLERS
from darkforest.providers.streams.readers import StreamReader
from darkforest.providers.transport import Exchange
from darkforest.records.logs import checked_line
from darkforest.replays import disk
from support.streams import APIS, events_of, framed, whole_body

_KEY = {"match": 0, "seat": 0, "decision": 0, "try": 1, "agent": "a"}
_TEXT = '<think>So {"a": 1}</think>{"order": "é</think>"}'
_LIMIT = 2**20


class _AnyContext:
    """The real one may ask the server how long its context is."""

    async def overflow(self, *about):
        return None


def seeds():
    bodies = {api: whole_body(api, _TEXT, reasoning="Hm.") for api in APIS}
    streams = [
        f"{api} stream\n".encode() + b"".join(framed(api, event) for event in events_of(api, body, 20))
        for api, body in bodies.items()
    ]
    counts = {"total": 2, "completed": 1, "succeeded": 1, "expired": 1}
    error = {"type": "rate_limit_error", "code": "token_limit_exceeded", "message": "Too many."}
    batches = {
        "openai": [
            {"response": {"status_code": 200, "body": bodies["openai"]}},
            {"response": {"status_code": 400, "body": {"error": error}}},
            {"error": {"code": "batch_expired"}},
            {"id": "b", "status": "failed", "request_counts": counts, "errors": {"data": [error]}},
            {"id": "b", "status": "completed", "output_file_id": "f", "metadata": {"darkforest_batch": "n"}},
        ],
        "anthropic": [
            {"result": {"type": "succeeded", "message": bodies["anthropic"]}},
            {"result": {"type": "errored", "error": {"error": error}}},
            {"id": "b", "processing_status": "ended", "request_counts": counts, "results_url": "/v1/r"},
        ],
    }
    listed = {
        "id": "m",
        "owned_by": "vllm",
        "max_model_len": 90,
        "top_provider": {"max_completion_tokens": 9},
    }
    overflows = (
        "This model's maximum context length is 4,096 tokens. You asked for 4,000 in the messages.",
        "max_tokens is too large: 50. The valid range is 1 to 20.",
    )
    others = [
        *((f"{api} batch", line) for api in batches for line in batches[api]),
        *((f"{api} error", {"error": error | {"message": words}}) for api in APIS for words in overflows),
        ("openai listing", {"data": [listed]}),
    ]
    return streams + [f"{head}\n{json.dumps(body)}".encode() for head, body in others]


def mutate(data, mutator):
    kind, *lines = data.split(b"\n") if b"\n" in data else seeds()[0].split(b"\n")
    at = mutator.random.choice([at for at, line in enumerate(lines) if line] or [0])
    start = max(lines[at].find(b"{"), 0)
    if mutator.one_in(8):
        lines[at : at + 1] = mutator.random.choices(lines, k=mutator.random.randrange(3))
    elif mutator.one_in(8):
        lines[at] = mutator.bytes(lines[at])
    else:
        lines[at] = lines[at][:start] + mutator.json(lines[at][start:])
    return b"\n".join([kind, *lines])


def check(data):
    """Returns the model's reply, if there is one."""
    head, _, sent = data.partition(b"\n")
    api, _, kind = head.decode(errors="replace").partition(" ")
    if api not in (FORMATS if kind == "batch" else ASSEMBLERS):
        return None
    request = _request(api)
    if kind == "stream":
        got = _streamed(api, sent, len(sent) + 1)
        assert _streamed(api, sent, 3 + len(sent) // 200) == got
    elif kind == "batch":
        line = parse(sent.decode(errors="replace"))
        FORMATS[api].state(request.settings, line)
        got = FORMATS[api].response(line)
    elif kind == "listing":
        listing = read_listing(request.settings, parse(sent.decode(errors="replace")))
        assert default_cap(request.settings, listing).tokens > 0
        assert all(cautions(request.settings, listing))
        return None
    else:
        got = Exchange(sent=True, status=400, text=sent.decode(errors="replace"))
    result = asyncio.run(request.read("call", got, 0.1, None, _AnyContext()))
    stored = json.dumps({**result.record, **result.private}, ensure_ascii=False, allow_nan=False).encode()
    record = checked_line(disk.parse_record(stored) | {"file": "log", "line": 1, "check": "0" * 64})
    Spend().add(record)
    if record["failure"] == "outage":
        return None
    reply = read_reply(record)
    (reasoning_of(reply.reasoning, reply.text) or "").encode()
    assert len(without_thinking(reply.text)) <= len(reply.text)
    return reply


@cache
def _request(api):
    model = {"model": "openai:m", "responses_api": True} if api == "responses" else {"model": f"{api}:m"}
    settings = {"base_url": "http://127.0.0.1:9/v1", "max_tokens": 50, "price": {"input": 1, "output": 2}}
    return Request(ModelSettings.model_validate(model | settings), Prompt(None, (Turn("user", "?"),)), _KEY)


def _streamed(api, sent, size):
    reader = StreamReader(ASSEMBLERS[api](), _LIMIT)
    for start in range(0, len(sent), size):
        reader.feed(sent[start : start + size])
        if reader.fault or reader.ended:
            break
    reader.close()
    fault, error = reader.fault or (None, "")
    return Exchange(sent=True, status=200, text=reader.text(), fault=fault, error=error, streamed=True)
