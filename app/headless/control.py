"""The control protocol: requests in both directions, between the prompts and the results."""

from collections import deque
from typing import TYPE_CHECKING

import msgspec

from roost.app.config.errors import RoostError
from roost.app.headless.control_requests import Initialize, parse_request
from roost.app.headless.printer import Frame
from roost.app.headless.stdin import (
    ControlCancel,
    ControlRequest,
    ControlResponse,
    End,
    Message,
    Stdin,
)
from roost.app.protocol.records import Event
from roost.app.protocol.topics.scripts import AnswerAsCaller, CallerAsked, CallerExcused

if TYPE_CHECKING:
    from roost.app.headless.run import Run

_NOBODY = "stdin has ended, so the host program cannot answer."


class Control:
    def __init__(self, run: "Run", stdin: Stdin) -> None:
        self.fault = ""
        self._run, self._stdin = run, stdin
        self._has_ended = self._is_answering = False
        self._requests: deque[ControlRequest] = deque()
        self._asked: dict[str, str] = {}
        """The subtype of each question that the program has yet to answer."""

    @property
    def is_open(self) -> bool:
        return not self._has_ended or bool(self._requests)

    def stop_taking_requests(self) -> None:
        """Answers are still passed on, for the hooks that run as the session ends."""
        self._is_answering = True

    def hear(self, event: Event) -> None:
        if isinstance(event, CallerAsked) and self._has_ended:
            self._pass_on(event.id, {}, _NOBODY)
        elif isinstance(event, CallerAsked):
            self._asked[event.id] = event.request["subtype"]
            self._report_state()
            frame = {"type": "control_request", "request_id": event.id, "request": event.request}
            self._run.printer.control(frame)
        elif isinstance(event, CallerExcused):
            self._withdraw(event.id)

    def attend(self) -> bool:
        """Requests are answered one at a time. Answers pass them, as a request may need one."""
        if self._requests and not (self._is_answering or self._run.session.is_switching):
            self._answer(self._requests.popleft())
            return True
        if not self._stdin.lines:
            return False
        match line := self._stdin.lines.popleft():
            case Message():
                self._run.queue.append(line)
            case ControlRequest():
                self._requests.append(line)
            case ControlCancel():
                self._requests = deque(r for r in self._requests if r.request_id != line.request_id)
            case ControlResponse(response=answer) if self._forget(answer.request_id):
                error = answer.error if answer.subtype == "error" else None
                self._pass_on(answer.request_id, answer.response or {}, error)
            case End():
                self._has_ended, self.fault = True, line.fault
                for question in list(self._asked):
                    self._withdraw(question)
                    self._pass_on(question, {}, _NOBODY)
        return True

    def _answer(self, line: ControlRequest) -> None:
        self._is_answering, request = True, None
        try:
            request = parse_request(line.request)
            if not isinstance(request, Initialize):
                self._run.open()
            self._respond(line, subtype="success", response=request.perform(self._run))
        except (RoostError, msgspec.ValidationError) as error:
            self._respond(line, subtype="error", error=str(error))
            # To go on would be to run without the program's hooks, or without a session.
            is_first = line.request.get("subtype") == "initialize" or request
            if is_first and not self._run.printer.session:
                raise RoostError(str(error)) from None
        finally:
            self._is_answering = False

    def _respond(self, line: ControlRequest, **fields: object) -> None:
        response = {"request_id": line.request_id, **fields}
        self._run.printer.control({"type": "control_response", "response": response})

    def _pass_on(self, question: str, response: Frame, error: str | None) -> None:
        session = self._run.session
        session.link.send(AnswerAsCaller(session.id, question, response, error))

    def _withdraw(self, question: str) -> None:
        if self._forget(question):
            self._run.printer.control({"type": "control_cancel_request", "request_id": question})

    def _forget(self, question: str) -> bool:
        if (subtype := self._asked.pop(question, None)) == "can_use_tool":
            self._report_state(after_wait=True)
        return subtype is not None

    def _report_state(self, *, after_wait: bool = False) -> None:
        is_waiting = "can_use_tool" in self._asked.values()
        if (steps := self._run.steps) and (is_waiting or after_wait):
            steps.set_state("requires_action" if is_waiting else "running")
