"""Headless Chromium, driven over its debugging protocol. It can reach nothing but loopback."""

import base64
import itertools
import json
import subprocess
from contextlib import contextmanager, suppress

import pyte
from websockets.sync.client import connect

from tests.kit.waiting import eventually, needs

_FLAGS = (
    *("--headless", "--no-sandbox", "--no-first-run", "--no-proxy-server", "--no-zygote"),
    *("--disable-background-networking", "--disable-component-update", "--disable-gpu"),
    *("--remote-debugging-port=0", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
)


class Browser:
    def __init__(self, socket):
        self.requested, self.errors = [], []
        self._socket, self._ids, self._session = socket, itertools.count(1), {}
        # The page paints on a canvas, so what it was sent is read instead.
        self._screen = pyte.Screen(200, 100)
        self._stream = pyte.ByteStream(self._screen)
        tab = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", **tab, flatten=True)
        for domain in ("Network", "Runtime", "Log"):
            self.call(f"{domain}.enable")

    def open(self, url, size=(390, 760)):
        metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": True}
        self.call("Emulation.setDeviceMetricsOverride", **metrics)
        self.call("Page.navigate", url=url)

    @property
    def screen(self):
        with suppress(TimeoutError):
            while True:
                self._receive(0.01)
        return "\n".join(line.rstrip() for line in self._screen.display).rstrip()

    def see(self, text):
        eventually(lambda: text in self.screen, lambda: f"{self.errors}\n{self.screen}")

    def type(self, text):
        self.call("Input.insertText", text=text)

    def tap(self, label):
        buttons = "[...document.querySelectorAll('button')]"
        self.evaluate(f"{buttons}.find(b => b.textContent == {json.dumps(label)}).click()")

    def evaluate(self, expression):
        return self.call("Runtime.evaluate", expression=expression)["result"].get("value")

    def call(self, method, **params):
        id = next(self._ids)
        self._socket.send(
            json.dumps({"id": id, "method": method, "params": params} | self._session)
        )
        while (message := self._receive(60)).get("id") != id:
            pass
        return message["result"]

    def _receive(self, seconds):
        message = json.loads(self._socket.recv(seconds))
        params = message.get("params")
        match message.get("method"):
            case "Network.requestWillBeSent":
                self.requested.append(params["request"]["url"])
            case "Network.webSocketFrameReceived" if params["response"]["opcode"] == 2:
                self._stream.feed(base64.b64decode(params["response"]["payloadData"]))
            case "Log.entryAdded" if params["entry"]["level"] == "error":
                self.errors.append(params["entry"]["text"])
            case "Runtime.exceptionThrown":
                self.errors.append(params["exceptionDetails"]["exception"]["description"])
        return message


@contextmanager
def chromium(folder):
    needs("chromium")
    command, quiet = ["chromium", *_FLAGS, f"--user-data-dir={folder}"], subprocess.DEVNULL
    with subprocess.Popen(command, stdout=quiet, stderr=quiet) as process:
        try:
            posted = folder / "DevToolsActivePort"
            port, path = eventually(lambda: posted.exists() and posted.read_text().split())
            with connect(f"ws://127.0.0.1:{port}{path}", proxy=None, max_size=None) as socket:
                yield Browser(socket)
        finally:
            process.terminate()
