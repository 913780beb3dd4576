"""Earlier prompts: `history.jsonl`, and walking through it with Up and Down."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain, groupby

import msgspec

from roost.app.client.composing.attachments import Written
from roost.app.config.env import switch
from roost.app.config.files import make_private_folder
from roost.app.config.launch import Launch

_BLOCK_BYTES = 1 << 17


class Entry(Written, kw_only=True):
    time: float
    project: str
    session: str = ""


_decoder = msgspec.json.Decoder(Entry)


class Block:
    """Some lines of the file. A search rules most blocks out at a glance."""

    def __init__(self, data: bytes) -> None:
        self._data = data

    def has_value(self, value: str) -> bool:
        return msgspec.json.encode(value) in self._data

    @cached_property
    def folded(self) -> str:
        """All its prompts, without their case."""
        return "\0".join(entry.prompt for entry in self.entries()).casefold()

    def entries(self) -> list[Entry]:
        """Newest first, without any damaged line."""
        with suppress(msgspec.DecodeError, UnicodeDecodeError):
            return _decoder.decode_lines(self._data)[::-1]
        entries = []
        for line in reversed(self._data.split(b"\n")):
            with suppress(msgspec.DecodeError, UnicodeDecodeError):
                entries.append(_decoder.decode(line))
        return entries


class History:
    def __init__(self, launch: Launch, session: str, mask: Callable[[str], str] = str) -> None:
        self._mask = mask
        self.project = launch.directory
        self.session = session
        self._path = launch.paths.prompt_history
        self.is_private = switch(launch.env, "CLAUDE_CODE_SKIP_PROMPT_HISTORY")
        self._unsaved: list[bytes] = []

    def add(self, written: Written) -> None:
        entry = Entry(
            self._mask(written.prompt),
            written.attachments,
            time=round(time.time(), 3),
            project=self.project,
            session=self.session,
        )
        line = msgspec.json.encode(entry) + b"\n"
        if not self.is_private:
            with suppress(OSError):
                self._append(line)
                return
        self._unsaved.append(line)

    def blocks(self) -> Iterator[Block]:
        """Newest first."""
        yield Block(b"".join(self._unsaved))
        with suppress(OSError), self._path.open("rb") as file:
            end, rest = file.seek(0, os.SEEK_END), b""
            while end:
                start = file.seek(max(end - max(_BLOCK_BYTES, len(rest)), 0))
                data, end = file.read(end - start) + rest, start
                rest, _, data = data.partition(b"\n") if start else (b"", b"", data)
                yield Block(data)

    def recent(self) -> Iterator[Entry]:
        """This directory's prompts, the session's own first."""
        session, project = self.session, self.project
        own = (each for each in self._near(session) if each.session == session) if session else ()
        others = (
            each
            for each in self._near(project)
            if each.project == project and not (session and each.session == session)
        )
        repeats = groupby(chain(own, others), lambda each: (each.prompt, each.attachments))
        return (next(entries) for _, entries in repeats)

    def _near(self, value: str) -> Iterator[Entry]:
        return chain.from_iterable(b.entries() for b in self.blocks() if b.has_value(value))

    def _append(self, line: bytes) -> None:
        make_private_folder(self._path.parent)
        descriptor = os.open(self._path, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o600)
        with open(descriptor, "ab", buffering=0) as file:
            is_torn = (size := file.tell()) and os.pread(descriptor, 1, size - 1) != b"\n"
            file.write(b"\n" + line if is_torn else line)


class Walk:
    """A trip through earlier prompts. The draft, and any edit made on the way, waits in place."""

    def __init__(self, older: Iterator[str]) -> None:
        self._older = older
        self._texts = [""]
        self._place = 0

    @property
    def parked(self) -> str:
        """The draft, while an earlier prompt has its place."""
        return self._texts[0] if self._place else ""

    def step(self, text: str, direction: int) -> str | None:
        if text or not self._place:
            self._texts[self._place] = text
        place = self._place - direction
        if place == len(self._texts) and (older := next(self._older, None)) is not None:
            self._texts.append(older)
        if not 0 <= place < len(self._texts):
            return None
        self._place = place
        return self._texts[place]
