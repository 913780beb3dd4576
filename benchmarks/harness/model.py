"""The kit's fake model, for any client, with its own time kept out of the figures."""

import json
import time
from dataclasses import dataclass

from tests.kit.fake_model import FakeModel, Handler, Request
from tests.kit.script import Failure, say, text
from tests.kit.strictness import Signer

_ASIDE = say("Aside.", usage={"input_tokens": 0})


@dataclass
class TimedRequest(Request):
    answered: float | None = None
    """When the reply was ready to send."""


class TimedModel(FakeModel):
    request_queue_size = 256  # A whole fleet may connect at once.

    def __init__(self):
        super().__init__(is_strict=False)
        self.RequestHandlerClass = _TimedHandler
        self.scripted_asides = ()
        """Side requests that follow the script, by how their system prompt starts."""

    def is_scripted(self, request):
        def starts(start):
            return request.body["system"][0]["text"].startswith(start)

        return bool(request.tools) or any(map(starts, self.scripted_asides))


def _parse(data):
    body = json.loads(data)
    for message in body["messages"]:
        if isinstance(content := message["content"], str):
            message["content"] = [text(content)]
    return body


class _TimedHandler(Handler):
    def do_POST(self):
        model, data = self.server, self.rfile.read(int(self.headers["content-length"]))
        arrived = time.monotonic()
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = TimedRequest(self.path, headers, data, _parse(data), arrived)
        if "count_tokens" in self.path:
            self._send_json(200, {"input_tokens": len(data) // 4})
        elif not model.is_scripted(request):  # A title, a summary or a classifier.
            model.aside_requests.append(request)
            self._answer(request, _ASIDE)
        elif model.steps:
            step = model.steps.popleft()
            model.requests.append(request)
            model.served.append(step := step(request) if callable(step) else step)
            self._answer(request, step)
        else:
            model.rejections.append(why := "the script has no more replies")
            self._fail(Failure(400, "invalid_request_error", why, {}))

    def _answer(self, request, step):
        if isinstance(step, Failure):
            self._fail(step)
            return
        events = list(self._events(step, request, Signer({})))
        request.answered = time.monotonic()
        self._stream(step, events)
