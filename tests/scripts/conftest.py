import json
import subprocess
from contextlib import contextmanager

import pytest
from claude_agent_sdk import ClaudeAgentOptions

STREAM_OUT = ("--output-format", "stream-json", "--verbose")
STREAMS = (*STREAM_OUT, "--input-format", "stream-json")


def options_for(machine, **options):
    where = {"cli_path": machine.command[0], "cwd": machine.directory, "env": machine.env}
    return ClaudeAgentOptions(**where | options)


async def turn(client, prompt=None):
    if prompt:
        await client.query(prompt)
    return [message async for message in client.receive_response()]


def user(content, **more):
    return {"type": "user", "message": {"role": "user", "content": content}, **more}


def frames_in(done):
    return [json.loads(line) for line in done.stdout.split("\n") if line]


def kinds(frames):
    return [frame.get("subtype", frame["type"]) for frame in frames]


def feed(machine, *lines, flags=()):
    text = "".join(f"{line if isinstance(line, str) else json.dumps(line)}\n" for line in lines)
    return machine.run(*STREAMS, *flags, stdin=text)


class Wire:
    """A program that speaks the protocol by hand."""

    def __init__(self, process):
        self.process = process

    def send(self, frame):
        print(json.dumps(frame), file=self.process.stdin, flush=True)

    def until(self, kind):
        while line := self.process.stdout.readline():
            if (frame := json.loads(line))["type"] == kind:
                return frame
        raise AssertionError(f"No {kind} came. {self.process.stderr.read()}")

    def ask(self, subtype, **fields):
        request = {"subtype": subtype, **fields}
        self.send({"type": "control_request", "request_id": "r", "request": request})
        return self.until("control_response")["response"]


@pytest.fixture
def wire(roost):
    @contextmanager
    def connect(*flags):
        with roost.start(*STREAMS, *flags, stdin=subprocess.PIPE) as process:
            try:
                yield Wire(process)
            except BaseException:
                process.terminate()
                raise

    return connect
