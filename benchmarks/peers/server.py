"""A chat-completions server on loopback that answers every call alike, in a fixed time.

It parses no JSON and starts no task, so that it takes little of the cores that it shares with the client.
A call that asks for a stream gets a chunk for each word of the reply, each in a write of its own, spread evenly
over that time. `GET /count` gives what the server saw since the last.
"""

import asyncio
import json
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection

_LENGTH = re.compile(rb"\r\ncontent-length: *(\d+)", re.IGNORECASE)
_STREAM_HEAD = b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n"
_NAMES = {"id": "chatcmpl-0", "created": 0, "model": "bench"}


def response(body: object, status: str = "200 OK") -> bytes:
    data = json.dumps(body).encode()
    head = f"HTTP/1.1 {status}\r\ncontent-type: application/json\r\ncontent-length: {len(data)}\r\n\r\n"
    return head.encode() + data


def _usage(reply: str) -> dict[str, int]:
    words = len(reply.split())
    return {"prompt_tokens": 30, "completion_tokens": words, "total_tokens": 30 + words}


def completion(reply: str) -> bytes:
    choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": reply}}
    return response(_NAMES | {"object": "chat.completion", "choices": [choice], "usage": _usage(reply)})


def stream(reply: str) -> list[bytes]:
    """The writes of a streamed reply, one for each word."""

    def event(data: str) -> bytes:
        line = f"data: {data}\n\n".encode()
        return b"%x\r\n%b\r\n" % (len(line), line)

    def chunk(**fields: object) -> bytes:
        return event(json.dumps(_NAMES | {"object": "chat.completion.chunk"} | fields, separators=(",", ":")))

    def delta(finish: str | None = None, **fields: str) -> bytes:
        return chunk(choices=[{"index": 0, "delta": fields, "logprobs": None, "finish_reason": finish}])

    writes = [delta(content=word) for word in re.findall(r"\s*\S+", reply)]
    writes[0] = _STREAM_HEAD + delta(role="assistant", content="") + writes[0]
    writes[-1] += delta("stop") + chunk(choices=[], usage=_usage(reply)) + event("[DONE]") + b"0\r\n\r\n"
    return writes


class Count:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.calls = self.streamed = self.open = self.most = 0
        self.first = self.last = 0.0
        self.cpu = time.process_time()

    def report(self) -> dict[str, float]:
        return {
            "calls": self.calls,
            "streamed": self.streamed,
            "most_in_flight": self.most,
            "first_to_last_s": self.last - self.first,
            "server_cpu_s": time.process_time() - self.cpu,
        }


class Replies:
    """Writes the replies. One timer serves all streams, since a timer for each chunk would cost more than its write."""

    def __init__(self, delay_s: float, reply: str) -> None:
        self.count = Count()
        self._delay_s, self._whole, self._writes = delay_s, completion(reply), stream(reply)
        self._streams: dict[asyncio.Transport, int] = {}  # how many writes each has had
        self._loop = asyncio.get_running_loop()

    def begin(self, transport: asyncio.Transport, streamed: bool) -> None:
        count = self.count
        count.first = count.first or time.monotonic()
        count.streamed += streamed
        count.open += 1
        count.most = max(count.most, count.open)
        if not streamed:
            self._loop.call_later(self._delay_s, self._end, transport, self._whole)
            return
        if not self._streams:
            self._tick_after(self._loop.time())
        self._streams[transport] = 0

    def _tick_after(self, last: float) -> None:
        due = last + self._delay_s / len(self._writes)
        self._loop.call_at(due, self._tick, due)

    def _tick(self, due: float) -> None:
        for transport, done in list(self._streams.items()):
            if done + 1 < len(self._writes):
                transport.write(self._writes[done])
                self._streams[transport] += 1
            else:
                del self._streams[transport]
                self._end(transport, self._writes[done])
        if self._streams:
            self._tick_after(due)

    def _end(self, transport: asyncio.Transport, data: bytes) -> None:
        self.count.open -= 1
        self.count.calls += 1
        self.count.last = time.monotonic()
        transport.write(data)


class Connection(asyncio.Protocol):
    def __init__(self, replies: Replies) -> None:
        self.replies = replies
        self.received = b""

    def connection_made(self, transport) -> None:
        self.transport = transport

    def data_received(self, data: bytes) -> None:
        self.received += data
        head, ended, body = self.received.partition(b"\r\n\r\n")
        length = int(found[1]) if (found := _LENGTH.search(head)) else 0
        if not ended or len(body) < length:
            return
        self.received = body[length:]
        if head.startswith(b"POST /v1/chat/completions "):
            self.replies.begin(self.transport, streamed=b'"stream":true' in body)
        elif head.startswith(b"GET /count "):
            self.transport.write(response(self.replies.count.report()))
            self.replies.count.reset()
        else:
            self.transport.write(response({"error": {"message": "not found"}}, "404 Not Found"))


async def serve(delay_s: float, reply: str) -> None:
    """Prints its port, and ends when its standard input closes."""
    replies = Replies(delay_s, reply)
    loop = asyncio.get_running_loop()
    server = await loop.create_server(lambda: Connection(replies), "127.0.0.1", 0, backlog=2048)
    print(server.sockets[0].getsockname()[1], flush=True)
    await asyncio.to_thread(sys.stdin.read)


class Server:
    """The server as a measurement sees it."""

    def __init__(self, port: int) -> None:
        self._port = port
        self.url = f"http://127.0.0.1:{port}/v1"

    def seen(self) -> dict[str, float]:
        with closing(HTTPConnection("127.0.0.1", self._port, timeout=30)) as connection:
            connection.request("GET", "/count")
            return json.load(connection.getresponse())


@contextmanager
def running(delay_s: float, reply: str) -> Iterator[Server]:
    """In a process of its own, so that its CPU time counts for no one."""
    command = [sys.executable, __file__, str(delay_s), reply]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield Server(int(process.stdout.readline()))


if __name__ == "__main__":
    asyncio.run(serve(float(sys.argv[1]), sys.argv[2]))
