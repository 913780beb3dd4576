"""A Messages server on loopback that follows a script, and is as strict as the real one."""

import itertools
import json
import socket
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.kit.script import Failure, Reply, say, thinking
from tests.kit.strictness import Rejected, Signer, check

TITLES, SUMMARIES = "Name the coding task", "A developer watches many"
_NO_CAPTION = say("Not JSON, so Roost uses the session's own words.", usage={"input_tokens": 0})


@dataclass
class Request:
    path: str
    headers: dict
    data: bytes
    body: dict
    arrived: float

    @property
    def text(self):
        """Everything that the user's side said, apart from tool results."""
        blocks = (b for m in self.body["messages"] if m["role"] == "user" for b in m["content"])
        return "\n".join(block["text"] for block in blocks if block["type"] == "text")

    @property
    def results(self):
        """Every tool result so far, in the order of the calls."""
        blocks = [block for message in self.body["messages"] for block in message["content"]]
        by_call = {b["tool_use_id"]: b for b in blocks if b["type"] == "tool_result"}
        return [by_call[block["id"]] for block in blocks if block["type"] == "tool_use"]

    @property
    def tools(self):
        return [tool["name"] for tool in self.body.get("tools", ())]


class FakeModel(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self, tls=None, is_strict=True):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"http{'s' * bool(tls)}://127.0.0.1:{self.server_port}"
        self.requests: list[Request] = []
        self.rejections: list[str] = []
        self.catalogue: list[dict] = []
        self.is_strict = is_strict
        self.ids = itertools.count(1)
        self.steps = deque()
        self.served = []
        self.asides = {TITLES: _NO_CAPTION, SUMMARIES: _NO_CAPTION}
        """Steps for side requests, by how their system prompt starts. They bypass the script."""
        self.aside_requests: list[Request] = []

    def will(self, *steps):
        """Each is a reply, a failure, or a function from the request to one of those."""
        self.steps += steps

    @property
    def last(self):
        return self.requests[-1]

    def handle_error(self, request, client_address):
        """Clients hang up on purpose."""

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        for step in self.served:
            if isinstance(step, Reply):
                step.release()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        self._send_json(200, {"data": self.server.catalogue, "has_more": False})

    def do_POST(self):
        model, data = self.server, self.rfile.read(int(self.headers["content-length"]))
        arrived = time.monotonic()
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.path, headers, data, json.loads(data), arrived)
        system = "".join(block["text"] for block in request.body.get("system", ()))
        if aside := next(
            (s for start, s in model.asides.items() if system.startswith(start)), None
        ):
            model.aside_requests.append(request)
            self._take(aside(request) if callable(aside) else aside, request, Signer(request.body))
            return
        model.requests.append(request)
        was_paused = bool(model.served) and getattr(model.served[-1], "stop", "") == "pause_turn"
        try:
            signer = check(request.body, was_paused) if model.is_strict else Signer(request.body)
            if not model.steps:
                raise Rejected("the script has no more replies")
        except (Rejected, KeyError) as rejection:
            model.rejections.append(str(rejection))
            self._fail(Failure(400, "invalid_request_error", str(rejection), {}))
            return
        step = model.steps.popleft()
        model.served.append(step := step(request) if callable(step) else step)
        self._take(step, request, signer)

    def _take(self, step, request, signer):
        if isinstance(step, Failure):
            self._fail(step)
        else:
            self._stream(step, self._events(step, request, signer))

    def _fail(self, failure):
        error = {"type": failure.type, "message": failure.message, "details": failure.details}
        headers = {"request-id": "req_test", **failure.headers}
        self._send_json(failure.status, {"type": "error", "error": error}, headers)

    def _send_json(self, status, body, headers=()):
        data = json.dumps(body).encode()
        self._send_head(
            status,
            {"content-type": "application/json", "content-length": len(data), **dict(headers)},
        )
        self.wfile.write(data)

    def _send_head(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def _events(self, reply, request, signer):
        blocks = [dict(block) for block in reply.blocks]
        # Like the real models, it thinks first if it may, so every later request is checked
        # against a signature.
        if "thinking" in request.body and not any(b["type"] == "thinking" for b in blocks):
            blocks.insert(0, thinking(""))
        usage = {"input_tokens": len(request.data) // 4, "output_tokens": 1} | reply.usage
        message = {
            "id": f"msg_{next(self.server.ids)}",
            "role": "assistant",
            "content": [],
            "usage": usage,
        }
        yield {"type": "message_start", "message": message | {"model": request.body["model"]}}
        yield {"type": "ping"}
        for index, block in enumerate(blocks):
            if block["type"] == "tool_use":
                block["id"] = f"toolu_{next(self.server.ids):04}"
            yield from events_of(index, block, reply.chunk, signer.signature)
            if "thinking" not in block["type"]:
                signer.add("assistant", block)
        stop = reply.stop or (
            "tool_use" if any(b["type"] == "tool_use" for b in blocks) else "end_turn"
        )
        yield {
            "type": "message_delta",
            "delta": {"stop_reason": stop, "stop_details": reply.details},
            "usage": {"output_tokens": reply.usage.get("output_tokens", 50)},
        }
        yield {"type": "message_stop"}

    def _stream(self, reply, events):
        self._send_head(200, {"content-type": "text/event-stream", "transfer-encoding": "chunked"})
        unsent, began = [], time.monotonic()

        def send(*more):
            self.wfile.write(
                b"".join(b"%x\r\n%s\r\n" % (len(data), data) for data in (*unsent, *more))
            )
            unsent.clear()

        for count, event in enumerate(events):
            data = _encode(event)
            if reply.hold_at and reply.hold_at.encode() in data and not reply.is_held.is_set():
                send()
                reply.wait()
            if reply.cut_at and reply.cut_at.encode() in data:
                if reply.cut_by == "reset":
                    send()
                    self.close_connection = True
                    with suppress(OSError):
                        self.connection.shutdown(socket.SHUT_RDWR)
                    return
                if reply.cut_by != "end":
                    unsent.append(
                        _encode(
                            {"type": "error", "error": {"type": reply.cut_by, "message": "Busy"}}
                        )
                    )
                break
            unsent.append(data)
            if reply.pace:
                time.sleep(max(began + count / reply.pace - time.monotonic(), 0))
                send()
        send(b"")
        reply.ended_at = time.monotonic()


def _encode(event):
    return f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode()


def events_of(index, block, size, signature=""):
    start, deltas = _in_deltas(block, size, signature)
    yield {"type": "content_block_start", "index": index, "content_block": start}
    yield from ({"type": "content_block_delta", "index": index, "delta": d} for d in deltas)
    yield {"type": "content_block_stop", "index": index}


def _in_deltas(block, size, signature):
    def deltas(kind, name, whole):
        return [{"type": kind, name: whole[i : i + size]} for i in range(0, len(whole), size)]

    if block["type"] == "text":
        return block | {"text": ""}, deltas("text_delta", "text", block["text"])
    if block["type"] == "thinking":
        signed = {"type": "signature_delta", "signature": signature}
        return block | {"thinking": "", "signature": ""}, [
            *deltas("thinking_delta", "thinking", block["thinking"]),
            signed,
        ]
    if block["type"] == "tool_use":
        return block | {"input": {}}, deltas(
            "input_json_delta", "partial_json", json.dumps(block["input"])
        )
    return block, []
