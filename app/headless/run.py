"""Print mode: send one prompt, wait for its turn to end, and print the result."""

import signal
import sys
from contextlib import suppress
from itertools import takewhile
from typing import Literal

import msgspec

from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.headless.outcome import Outcome
from roost.app.protocol import records as r
from roost.app.protocol import requests as q
from roost.app.protocol.events import Advised, Attached, Status, decode_event
from roost.app.protocol.link import Link
from roost.app.protocol.text import printable
from roost.app.protocol.topics.extensions import RunStartHooks
from roost.app.protocol.wire import Disconnected

OutputFormat = Literal["text", "json"]
# A signal that lands just before a blocking read is not handled until that read returns.
_SIGNAL_SECONDS = 0.25
_PATIENCE_SECONDS = 30


def run_print(
    link: Link, launch: Launch, target: q.Target, prompt: str, output: OutputFormat
) -> int:
    outcome = Outcome(link.request(q.Open(launch, target)))
    link.request(q.Attach(outcome.session))
    totals: dict[str, q.ModelTotal] = {}
    try:
        link.request(q.Submit(outcome.session, prompt))
        _follow(link, outcome)
        with suppress(RoostError):
            totals = link.request(q.Totals(outcome.session))
            link.request(q.Close(outcome.session))
    except Disconnected as error:
        outcome.ending = r.TurnEnded("failed", f"{error} Resume with: roost -r {outcome.session}")
    if output == "json":
        sys.stdout.buffer.write(msgspec.json.encode(outcome.as_result(totals)) + b"\n")
    elif outcome.error:
        _warn(outcome.error)
    else:
        text = printable(outcome.answer) if sys.stdout.isatty() else outcome.answer
        sys.stdout.buffer.write(text.encode() + b"\n")
    sys.stdout.buffer.flush()
    return 1 if outcome.error else 0


def run_start_hooks(link: Link, launch: Launch, target: q.Target) -> None:
    session = link.request(q.Open(launch, target))
    link.request(RunStartHooks(session))
    link.request(q.Attach(session))
    link.request(q.Close(session))
    # A status ends what a new watcher is sent.
    while not isinstance(event := link.receive(_PATIENCE_SECONDS)[1], Status):
        _show_notices(event)


def _show_notices(event: r.Event | None) -> None:
    if isinstance(event, (Advised, r.Noticed)):
        _warn(event.text)
    elif isinstance(event, Attached):
        # Start-up hooks may have spoken before this run began to watch.
        records = reversed([*map(decode_event, event.page.records)])
        openings = (r.SessionStarted, r.SessionReopened)
        for record in reversed([*takewhile(lambda each: not isinstance(each, openings), records)]):
            _show_notices(record)


def _follow(link: Link, outcome: Outcome) -> None:
    signal.signal(signal.SIGINT, lambda *_: link.send(q.Interrupt(outcome.session)))
    delay = ""
    while not outcome.ending:
        try:
            _, event = link.receive(_SIGNAL_SECONDS)
        except TimeoutError:
            continue
        _show_notices(event)
        match event:
            case Status() if event.delay != delay:
                if delay := event.delay:
                    _warn(delay)
            case r.CallEnded(outcome="denied" | "unjudged"):
                _warn(f"{outcome.describe(event.call)} was not run: {event.summary}")
        if isinstance(event, r.Record):
            outcome.apply(event)


def _warn(text: str) -> None:
    print(printable(text), file=sys.stderr)
