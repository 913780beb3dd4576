"""The fake model, behind each cloud's URLs and framing."""

import io
import json
import re
import struct
from base64 import b64encode
from urllib.parse import unquote
from zlib import crc32

from tests.kit.fake_model import FakeModel, Handler


class FakeCloud(FakeModel):
    def __init__(self):
        super().__init__()
        self.RequestHandlerClass = _CloudHandler
        self.received = []
        """The path, headers and body of each model request, as they arrived."""
        self.tokens = 0


class _CloudHandler(Handler):
    def do_POST(self):
        data = self.rfile.read(int(self.headers["content-length"]))
        if self.path == "/token":
            self.server.tokens += 1
            self._send_json(
                200, {"access_token": f"token-{self.server.tokens}", "expires_in": 3600}
            )
            return
        self.server.received.append((self.path, dict(self.headers), data))
        body = json.loads(data)
        if named := re.search(r"/model/(.*)/invoke|/models/(.*):", self.path):
            assert "model" not in body and body.pop("anthropic_version")
            body |= {"model": unquote(named[1] or named[2]), "stream": True}
        connection, self.rfile = self.rfile, io.BytesIO(json.dumps(body).encode())
        self.headers.replace_header("content-length", str(len(self.rfile.getvalue())))
        try:
            super().do_POST()
        finally:
            self.rfile = connection

    def _stream(self, reply, events):
        if "/invoke" not in self.path:
            super()._stream(reply, events)
            return
        data = b"".join(map(_frame, events))
        kind = "application/vnd.amazon.eventstream"
        self._send_head(200, {"content-type": kind, "content-length": len(data)})
        self.wfile.write(data)


def _frame(event):
    payload = json.dumps({"bytes": b64encode(json.dumps(event).encode()).decode()}).encode()
    headers = b"".join(
        bytes([len(name)]) + name + struct.pack(">BH", 7, len(value)) + value
        for name, value in ((b":message-type", b"event"), (b":event-type", b"chunk"))
    )
    lengths = struct.pack(">II", 16 + len(headers) + len(payload), len(headers))
    message = lengths + struct.pack(">I", crc32(lengths)) + headers + payload
    return message + struct.pack(">I", crc32(message))
