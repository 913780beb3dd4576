"""A client's end of the recogniser, whose process starts on first use and ends when idle."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from msgspec import json

from roost.app.config.errors import RoostError
from roost.app.config.waiting import alongside
from roost.app.voice.children import Child, child, module
from roost.app.voice.messages import Audio, Begin, Discard, End, Heard, Order

IDLE_SECONDS = 300.0


class Transcription:
    """One recording on its way through the recogniser."""

    def __init__(self, number: int, orders: asyncio.Queue[Order]) -> None:
        self._number, self._orders = number, orders
        self.news: asyncio.Queue[Heard | RoostError] = asyncio.Queue()

    def add(self, samples: bytes) -> None:
        self._orders.put_nowait(Audio(self._number, samples))

    def end(self) -> None:
        self._orders.put_nowait(End(self._number))

    def fail(self, error: RoostError) -> None:
        self.news.put_nowait(error)

    async def __aiter__(self) -> AsyncIterator[Heard]:
        while isinstance(news := await self.news.get(), Heard):
            yield news
            if news.is_final:
                return
        raise news


class Recogniser:
    def __init__(self, model: Path, env: Mapping[str, str]) -> None:
        self.model, self._env = model, env
        self._numbers = count()
        self._open: dict[int, Transcription] = {}
        self._orders: asyncio.Queue[Order] = asyncio.Queue()
        self._serving: asyncio.Task[None] | None = None

    def start(self) -> None:
        if not self._serving:
            self._orders = asyncio.Queue()
            self._serving = asyncio.create_task(self._serve())

    @contextmanager
    def transcribe(self, language: str, directory: str, context: str) -> Iterator[Transcription]:
        self.start()
        number = next(self._numbers)
        self._open[number] = Transcription(number, self._orders)
        self._orders.put_nowait(Begin(number, language, directory, context))
        try:
            yield self._open[number]
        finally:
            del self._open[number]
            self._orders.put_nowait(Discard(number))

    async def _serve(self) -> None:
        try:
            async with child((*module("listener"), str(self.model)), self._env) as process:
                with alongside(self._send(process)):
                    await self._receive(process)
                # Now, so that a recording which begins during the clean-up gets a new process.
                self._give_up(process.last_complaint)
        except OSError as error:
            self._give_up(str(error))

    async def _send(self, process: Child) -> None:
        while order := await self._orders.get():
            if not process.input.is_closing():
                process.input.write(json.encode(order) + b"\n")

    async def _receive(self, process: Child) -> None:
        while True:
            try:
                line = await asyncio.wait_for(process.output.readline(), IDLE_SECONDS)
            except TimeoutError:
                if self._open:
                    continue
                return
            if not line.endswith(b"\n"):
                return
            heard = json.decode(line, type=Heard)
            if transcription := self._open.get(heard.recording):
                transcription.news.put_nowait(heard)

    def _give_up(self, cause: str) -> None:
        self._serving = None
        advice = f"Try again; if it goes on, the model in {self.model} may be damaged."
        for transcription in self._open.values():
            transcription.fail(RoostError(f"Recognition failed: {cause}. {advice}"))
