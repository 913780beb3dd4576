"""What the prompt needs of the worker: images, mentions, `!` commands and the queue."""

import re
from pathlib import Path

from msgspec import Struct

from roost.app.config.launch import Launch
from roost.app.protocol.records import Block, Exchange, Record, Seen
from roost.app.protocol.requests import Request

# A prompt is only ever text, so an image survives queues, rewinds and forks as this reference.
IMAGE = re.compile(r"\[Image #(?P<number>\d{1,6}): (?P<path>/[^\n]{0,1000}?/[0-9a-f]{16}\.\w+)\]")


def image_reference(number: int, path: Path) -> str:
    return f"[Image #{number}: {path}]"


def without_image_paths(text: str) -> str:
    return IMAGE.sub(r"[Image #\g<number>]", text)


class Withdrawn(Record, tag="prompt.withdrawn"):
    """The user took queued prompts back."""

    queued: list[int]


class Mention(Struct, omit_defaults=True):
    subject: str
    text: str
    """What the model is told."""
    summary: str
    has_failed: bool = False
    attachments: list[Block] = []
    seen: Seen | None = None


class MentionsRead(Exchange, tag="prompt.mentions"):
    """What a prompt's `@` mentions and images stand for."""

    prompt: int
    mentions: list[Mention]


class ShellEntered(Exchange, tag="prompt.shell"):
    """The user ran a command with `!`. It is a call like the model's, but nobody approves it."""

    call: str
    command: str
    wants_reply: bool


class RunShell(Request[None], tag="prompt.shell"):
    session: str
    command: str


class Withdraw(Request[list[str]], tag="prompt.withdraw"):
    """Take back the prompts that are still queued."""

    session: str


class FindPaths(Request[list[str]], tag="prompt.paths"):
    """The best completions of `@query`. A folder ends with a slash."""

    launch: Launch
    query: str


class Suggest(Request[str], tag="prompt.suggest"):
    """What the user might ask next. Empty if there is no good guess, or none is cheap."""

    session: str
