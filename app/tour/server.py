"""Just enough of the Messages API, on loopback, to play a script."""

import json
import re
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from roost.app.tour.cues import Json, step_for
from roost.app.tour.script import Step


@contextmanager
def scripted_model() -> Iterator[str]:
    """Serve while the block lasts, and give the URL."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.2,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        """The terminal belongs to the desktop."""

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        # A stopped session hangs up in mid-reply.
        with suppress(ConnectionError):
            self.send_response(200)
            self.send_header("content-type", "text/event-stream")
            self.end_headers()
            for event in _events(step_for(request), request["model"]):
                self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())


def _events(step: Step, model: str) -> Iterator[Json]:
    usage = {"input_tokens": 0, "output_tokens": 0}
    message = {"id": f"msg_{secrets.token_hex(8)}", "type": "message", "role": "assistant"}
    yield {
        "type": "message_start",
        "message": message | {"model": model, "content": [], "usage": usage},
    }
    yield {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}}
    for word in re.findall(r"\S+\s*", step.text):
        time.sleep(step.seconds_per_word)
        delta = {"type": "text_delta", "text": word}
        yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    if step.tool:
        call = {"type": "tool_use", "id": f"toolu_{secrets.token_hex(8)}", "name": step.tool}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
        yield {"type": "content_block_start", "index": 1, "content_block": call | {"input": {}}}
        yield {"type": "content_block_delta", "index": 1, "delta": delta}
        yield {"type": "content_block_stop", "index": 1}
    stop = {"stop_reason": "tool_use" if step.tool else "end_turn"}
    yield {"type": "message_delta", "delta": stop, "usage": usage}
    yield {"type": "message_stop"}
