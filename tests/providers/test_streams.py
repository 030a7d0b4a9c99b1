"""A streamed reply is stored as the whole one would be, and a stream that fails is never an answer."""

import gzip
import json
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from darkforest.providers.adapters import ADAPTERS, read_completion, read_usage
from darkforest.providers.logprobs import read_tokens
from darkforest.providers.messages import Usage
from darkforest.providers.streams import ASSEMBLERS
from darkforest.providers.streams.readers import StreamReader, framing_limit
from support.sending import model, said, send, send_all
from support.server import Response, Server, Stream, completion, error, script
from support.shared import shared
from support.streams import DONE, events_of, framed, stream_of, streamed, whole_body

each_api = pytest.mark.parametrize("api", ADAPTERS)
TEXT, THOUGHT = 'Voilà: {"order": "森🌲"}\r\n\u2028data: [DONE]', "Let me think."
COST = 20 / 1e6  # of 10 tokens in and 5 out
KEY = "sk-planted-0123456789abcdefghij"
PINGS = {
    "openai": b': busy\n\ndata: {"choices":[{"index":0,"delta":{"role":"assistant","content":""}}]}\n\n',
    "responses": b'data: {"type":"response.in_progress","response":{}}\n\n',
    "anthropic": b'event: ping\ndata: {"type":"ping"}\n\ndata: {"type":"ping"}\n\n',
    "gemini": b'data: {"candidates":[{"content":{"parts":[{"text":""}]}}]}\n\n',
    "ollama": b'\n{"message":{"role":"assistant","content":""},"done":false}\n',
}


def read(api, chunks, max_bytes=2**21):
    reader = StreamReader(ASSEMBLERS[api](), max_bytes)
    for chunk in chunks:
        if not reader.fault and not reader.ended:
            reader.feed(chunk)
    reader.close()
    return reader


def assembled(api, events):
    reader = read(api, [framed(api, event) for event in events])
    assert reader.fault is None
    return json.loads(reader.text())


def delta(finish=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish}]}


def test_an_empty_read_does_not_divide_a_line_break_in_two():
    """A compressed chunk may inflate to nothing."""
    start, end = json.dumps(delta("stop", content="Yes.")).encode().split(b" ", 1)
    reader = read("openai", [b"data: %b\r" % start, b"", b"\ndata: %b\r\n\r\ndata: [DONE]\r\n\r\n" % end])
    assert reader.fault is None and json.loads(reader.text())["choices"][0]["message"]["content"] == "Yes."


@each_api
def test_a_stream_is_stored_as_the_whole_reply(api):
    body = whole_body(api, TEXT, THOUGHT)
    result, whole = send(api, streamed(body, api, size=1)), send(api, body)
    assert json.loads(result.private["body"]) == body == json.loads(whole.private["body"])
    assert said(result)[:3] == (TEXT, THOUGHT, None)
    assert (result.record["model"], result.record["cost_usd"]) == ("test-model", COST)
    assert 0 <= result.record.pop("first_piece_s") <= result.record["latency_s"]
    assert result.record | {"latency_s": 0} == whole.record | {"latency_s": 0}


@each_api
def test_a_stream_is_asked_for_only_where_it_is_set(api):
    with Server(script(whole_body(api, "Yes."))) as server:
        for stream in (True, False, None):
            assert said(send_all(model(server, api, stream=stream))[0]).text == "Yes."
    on, off, unset = server.requests
    assert (off.path, off.body) == (unset.path, unset.body) and not off.body.get("stream")
    added = {"gemini": {}, "openai": {"stream": True, "stream_options": {"include_usage": True}}}
    assert on.body == off.body | added.get(api, {"stream": True})
    assert on.path == ("/v1/models/m:streamGenerateContent?alt=sse" if api == "gemini" else off.path)


def test_a_server_that_refuses_streams_is_told_the_way_out():
    assert "stream = false" in send("openai", error(400, "unknown field: stream_options")).problem
    assert "stream = false" not in send("openai", error(400, "no"), {"stream": False}).problem


@each_api
def test_a_wrong_content_type_does_no_harm(api):
    stream = streamed("Yes.", api)
    plain = json.dumps(whole_body(api, "Yes."))
    assert said(send(api, Response(200, plain, {"content-type": stream.content_type}))).text == "Yes."
    if api != "ollama":
        assert said(send(api, Stream(stream.chunks, "application/json"))).text == "Yes."


@each_api
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_bytes_may_be_divided_anywhere(api, newline):
    body = whole_body(api, TEXT, THOUGHT)
    data = b"\xef\xbb\xbf" + b"".join(framed(api, event, newline) for event in events_of(api, body, 9))
    assert json.loads(read(api, [bytes([byte]) for byte in data]).text()) == body
    assert json.loads(read(api, [data.rstrip()]).text()) == body


@each_api
def test_no_stream_that_ends_early_is_an_answer(api):
    events = events_of(api, whole_body(api, "Answer: 4", "Hm."), size=9)
    data = b"".join(framed(api, event) for event in events if event != DONE).rstrip()
    for end in range(len(data) - 1, 0, -11):
        reader = read(api, [data[:end]])
        body = json.loads(reader.text())
        assert reader.fault and read_completion(api, body) is None
        assert read_usage(api, body) in (Usage(), read_usage(api, whole_body(api, "")))


@each_api
@pytest.mark.parametrize("how", ["cut", "ended"])
def test_a_cut_stream_is_an_outage_of_unknown_cost(api, how):
    stream = streamed("Answer: 4, or perhaps 5", api)
    early = Stream(stream.chunks[:4], stream.content_type, cut_after=4 if how == "cut" else None)
    record = send(api, early).record
    assert (record["failure"], record["cause"]) == ("outage", "connection_cut")
    assert (record["usage"], record["cost_usd"], record["model"]) == (None, None, "test-model")


@pytest.mark.parametrize(("api", "lost"), [("openai", 1), ("anthropic", 1), ("gemini", 0)])
def test_usage_that_was_final_before_the_cut_is_kept(api, lost):
    stream = streamed("Answer: 4", api)
    stream.cut_after = len(stream.chunks) - lost
    record = send(api, stream).record
    assert (record["failure"], record["cause"], record["cost_usd"]) == ("outage", "connection_cut", COST)


def test_done_without_a_finish_reason_is_no_answer():
    usage = {"usage": {"prompt_tokens": 10, "completion_tokens": 1}}
    record = send("openai", stream_of("openai", [delta(content="Answer: 1") | usage, DONE])).record
    assert (record["failure"], record["cost_usd"]) == ("outage", None)


def test_a_server_may_leave_out_done_after_the_usage():
    *events, usage, _ = events_of("openai", completion("Answer: 4"))
    result = send("openai", stream_of("openai", [*events, usage]))
    assert (said(result).text, result.record["cost_usd"]) == ("Answer: 4", COST)
    assert send("openai", stream_of("openai", events)).record["cause"] == "connection_cut"


def test_a_running_count_is_not_taken_for_the_usage():
    usage = {"usage": {"prompt_tokens": 10, "completion_tokens": 0}}
    assert "usage" not in assembled("openai", [usage, delta(content="Yes."), delta("stop"), DONE])


ERRORS = [
    ("openai", {"error": {"message": "busy", "type": "server_error"}}, "error_in_200"),
    ("openai", delta("error") | {"error": {"code": 429, "message": "busy"}}, "rate_limit"),
    ("openai", {"choices": [{"error": {"code": 502, "message": "busy"}}]}, "error_in_200"),
    ("openai", b'error: {"code":500,"message":"busy"}\n\n', "error_in_200"),
    (
        "anthropic",
        {"type": "error", "error": {"type": "overloaded_error", "message": "busy"}},
        "error_in_200",
    ),
    ("anthropic", {"type": "error", "error": {"type": "rate_limit_error", "message": "busy"}}, "rate_limit"),
    ("gemini", b'{\n "error": {\n  "code": 503,\n  "message": "busy"\n }\n}\n', "error_in_200"),
    ("ollama", {"error": "busy"}, "error_in_200"),
    ("responses", {"type": "error", "code": "rate_limit_exceeded", "message": "busy"}, "rate_limit"),
    ("responses", {"type": "response.failed", "response": {"error": {"message": "busy"}}}, "error_in_200"),
]


@pytest.mark.parametrize(("api", "event", "cause"), [case for case in ERRORS if case[0] in ADAPTERS])
def test_an_error_event_is_no_answer_even_if_the_stream_goes_on(api, event, cause):
    stream = streamed("Answer: 4, or perhaps 5", api)
    stream.chunks.insert(4, event if isinstance(event, bytes) else framed(api, event))
    result = send(api, stream)
    assert (result.record["failure"], result.record["cause"]) == ("outage", cause)
    assert result.private["error"] == "busy" and "Answ" not in result.private["body"]


@each_api
def test_an_event_that_cannot_be_read_is_not_skipped(api):
    stream = streamed("Answer: not 4", api)
    stream.chunks.insert(3, framed(api, '{"text": "lost'))
    record = send(api, stream).record
    assert (record["failure"], record["cause"], record["cost_usd"]) == ("outage", "no_completion", None)


@pytest.mark.parametrize(
    ("api", "events"),
    [
        ("openai", [{"choices": [{"index": 1, "delta": {"content": "another reply"}}]}]),
        ("openai", [delta(content="text"), delta(content=4)]),
        ("openai", ['{"a":' * 500 + "1" + "}" * 500]),
        ("anthropic", [{"type": "content_block_delta", "index": 0, "delta": {"text": "orphan"}}]),
        ("anthropic", events_of("anthropic", whole_body("anthropic", "begun twice"))[:1] * 2),
    ],
)
def test_events_that_do_not_fit_together_are_refused(api, events):
    assert read(api, [framed(api, event) for event in events]).fault.cause == "no_completion"


@pytest.mark.slow
@each_api
@pytest.mark.parametrize("after", [0, 4])
def test_pings_do_not_hide_a_stall(api, after):
    result = send(
        api, streamed("Answer: 4, or perhaps 5", api, stall_after=after, ping=PINGS[api]), timeout_s=0.6
    )
    assert (result.record["cause"], result.record["cost_usd"]) == ("timeout", None)
    assert said(result) is None and (after or result.first_piece_s is None)


@pytest.mark.slow
def test_a_steady_stream_outlasts_the_timeout_unless_that_is_a_time_control():
    slow = streamed("a" * 60, size=1, pause_s=0.04)
    assert said(send("openai", slow, timeout_s=2)).text == "a" * 60
    result = send("openai", slow, timeout_s=2, whole_reply_deadline=True)
    assert (result.record["cause"], said(result)) == ("timeout", None)


@pytest.mark.parametrize("ending", ["stall_after", "cut_after"])
def test_what_follows_the_terminal_event_does_not_matter(ending):
    assert said(send("openai", streamed("Yes.", **{ending: 99}))).text == "Yes."


@each_api
def test_the_size_limit_counts_the_reply_and_not_its_framing(api):
    stream = streamed("word" * 300, api)
    stream.chunks = [b"".join(stream.chunks)]
    size = len(send(api, stream).private["body"].encode())
    assert len(stream.chunks[0]) > 10 * size
    assert said(send(api, stream, max_reply_bytes=size)).text == "word" * 300
    assert send(api, stream, max_reply_bytes=size - 1).record["cause"] == "too_large"


@each_api
def test_an_endless_reply_is_stopped_at_the_limit(api):
    stream = streamed("word" * 3000, api, size=400, stall_after=20)
    assert send(api, stream, max_reply_bytes=2000).record["cause"] == "too_large"


@pytest.mark.parametrize("filler", [b": " + b"x" * 96 + b"\n\n", b"data: no end of line "])
@pytest.mark.parametrize("packed", [False, True])
def test_endless_framing_is_stopped(filler, packed):
    flood = filler * (8 * framing_limit(1000) // len(filler))
    headers = {"content-type": "text/event-stream"} | ({"content-encoding": "gzip"} if packed else {})
    answer = Response(200, gzip.compress(flood, 1) if packed else flood, headers)
    send("openai", "warm-up")
    tracemalloc.start()
    result = send("openai", answer, max_reply_bytes=1000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.record["cause"] == "too_large" and "added nothing" in result.problem
    assert peak < len(flood) / 2


def test_a_compressed_stream_is_read():
    data = gzip.compress(b"".join(streamed("word" * 2000).chunks))
    headers = {"content-type": "text/event-stream", "content-encoding": "gzip"}
    assert said(send("openai", Response(200, data, headers))).text == "word" * 2000


@each_api
def test_a_key_that_is_spread_over_chunks_is_scrubbed(api, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    body = whole_body(api, f"It is {KEY}.", f"{KEY}?")
    result = send(api, streamed(body, api, size=3), {"api_key_env": "MY_KEY"})
    assert said(result)[:2] == ("It is [key].", "[key]?")
    cut = send(api, streamed(KEY, api, size=3, cut_after=7), {"api_key_env": "MY_KEY"})
    assert KEY[:6] not in f"{result}{cut}"


def test_openrouters_reasoning_details_and_cost_are_assembled():
    def thought(text, **more):
        return delta(
            reasoning=text, reasoning_details=[{"type": "reasoning.text", "index": 0, "text": text, **more}]
        )

    secret = {"type": "reasoning.encrypted", "index": 0, "data": "xyz"}
    usage = {"prompt_tokens": 3, "completion_tokens": 4, "cost": 0.25}
    events = [thought("Let me "), thought("see.", signature="s"), delta(reasoning_details=[secret])]
    events += [delta("stop", content="4"), delta(content="") | {"usage": usage}, DONE]
    stream = stream_of("openai", events)
    stream.chunks.insert(0, b": OPENROUTER PROCESSING\n\n")
    result = send("openrouter", stream, {"price": None})
    assert said(result)[:2] == ("4", "Let me see.") and result.record["cost_usd"] == 0.25
    details = json.loads(result.private["body"])["choices"][0]["message"]["reasoning_details"]
    assert details == [
        {"type": "reasoning.text", "index": 0, "text": "Let me see.", "signature": "s"},
        secret,
    ]


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        (
            [delta(content=None, refusal="I can"), delta("stop", refusal="not.")],
            ("I cannot.", None, "refusal"),
        ),
        ([delta(reasoning_content="Hm"), delta("length")], (None, "Hm", "truncated")),
        ([delta("content_filter", content="So")], ("So", None, "refusal")),
        (
            [json.dumps(delta(content="\ud83c")), json.dumps(delta("stop", content="\udf32"))],
            ("🌲", None, None),
        ),
        ([completion("All at once.")], ("All at once.", None, None)),
        (
            [delta(content=[{"type": "thinking", "thinking": [{"text": "Hm"}]}]), delta("stop", content="4")],
            ("4", "Hm", None),
        ),
    ],
)
def test_the_ways_in_which_chat_servers_stream(events, expected):
    azure_preamble = {"choices": [], "model": "", "prompt_filter_results": []}
    assert read_completion("openai", assembled("openai", [azure_preamble, *events, DONE]))[:3] == expected


def test_a_blocked_prompt_is_a_whole_gemini_stream():
    blocked = {"promptFeedback": {"blockReason": "SAFETY"}, "usageMetadata": {"promptTokenCount": 7}}
    assert assembled("gemini", [blocked]) == blocked


def test_log_probabilities_are_joined():
    tokens = [{"token": "A", "logprob": -0.5}, {"token": "B", "logprob": -0.25}]
    chat = completion("AB")
    chat["choices"][0]["logprobs"] = {"content": tokens}
    chosen = [{"token": token["token"], "logProbability": token["logprob"]} for token in tokens]
    gemini = [{"candidates": [{"logprobsResult": {"chosenCandidates": [token]}}]} for token in chosen]
    streams = {
        "openai": events_of("openai", chat),
        "ollama": events_of("ollama", whole_body("ollama", "AB") | {"logprobs": tokens}),
        "gemini": [*gemini, whole_body("gemini", "AB")],
    }
    for api, events in streams.items():
        assert read_tokens(api, json.dumps(assembled(api, events))) == [("A", -0.5), ("B", -0.25)]


def test_a_tools_input_and_citations_are_assembled():
    def block(index, start, *deltas):
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield from ({"type": "content_block_delta", "index": index, "delta": each} for each in deltas)

    start, *_, stop, end = events_of("anthropic", whole_body("anthropic", ""))
    tool = block(
        0, {"type": "server_tool_use", "input": {}}, {"partial_json": '{"q"'}, {"partial_json": ":1}"}
    )
    text = block(1, {"type": "text", "text": ""}, {"citation": {"url": "u"}}, {"text": "So."})
    assert assembled("anthropic", [start, *tool, *text, stop, end])["content"] == [
        {"type": "server_tool_use", "input": {"q": 1}},
        {"type": "text", "text": "So.", "citations": [{"url": "u"}]},
    ]


def test_a_response_that_does_not_repeat_its_items_gets_them_from_the_stream():
    body = whole_body("responses", TEXT, THOUGHT)
    *events, item_done, last = events_of("responses", body)
    bare = last | {"response": body | {"output": []}}
    assert assembled("responses", [*events, item_done, bare]) == body
    assert read("responses", [framed("responses", event) for event in [*events, bare]]).fault


@pytest.mark.parametrize(
    ("server", "tokens"), [("llamacpp", Usage(35, 34, 3)), ("ollama", Usage(14, None, 3))]
)
def test_recorded_streams_are_read(server, tokens):
    response = json.loads(shared("wire", f"{server}-smol-135M-stream.json").read_bytes())["response"]
    result = send("openai", Stream([response["body"].encode()]))
    lines = [json.loads(line[6:]) for line in response["body"].splitlines() if line.startswith("data: {")]
    text = "".join(choice["delta"].get("content") or "" for line in lines for choice in line["choices"])
    assert text and said(result)[:3] == (text, None, "truncated")
    assert Usage.from_record(result.record["usage"]) == tokens


def mutated(value, draw):
    """`value` with one of its parts replaced by arbitrary JSON."""
    if isinstance(value, dict | list) and value and draw(st.integers(0, 3)):
        place = draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
        changed = value.copy()
        changed[place] = mutated(value[place], draw)
        return changed
    return draw(
        st.sampled_from([None, True, 1, -1.5, "", "x", [], ["x"], [[]], {}, {"index": 0}, [{"index": []}]])
    )


@pytest.mark.slow
@settings(max_examples=1500, deadline=None)
@given(st.sampled_from(list(ASSEMBLERS)), st.data())
def test_no_stream_crashes_an_assembler(api, data):
    events = events_of(api, whole_body(api, "Answer", "Hm"))
    for _ in range(3):
        place = data.draw(st.integers(0, len(events) - 1))
        events[place] = mutated(events[place], data.draw)
    reader = read(api, [framed(api, json.dumps(event) if event != DONE else DONE) for event in events])
    body = json.loads(reader.text())
    assert not (reader.fault and api in ADAPTERS and read_completion(api, body))
