"""Hooks that run a program."""

import asyncio
import re
from contextlib import suppress
from typing import Literal, cast

from msgspec import field

from roost.app.config.encoding import as_text
from roost.app.config.processes import kill_group
from roost.app.extensions.hooks.handlers.base import (
    LONGEST_OUTPUT,
    Exit,
    Handler,
    HookFailed,
    Occasion,
)

# Something that the hook left running may hold its pipes open for ever.
_DRAIN_SECONDS = 0.2
_CANNOT_START = (126, 127)


class Command(Handler, frozen=True, kw_only=True):
    command: str
    args: list[str] | None = None
    in_background: bool = field(default=False, name="async")
    async_rewake: bool = False
    shell: Literal["bash", "powershell"] | None = None

    @property
    def label(self) -> str:
        return " ".join([self.command, *(self.args or ())])

    @property
    def is_async(self) -> bool:
        return self.in_background or self.async_rewake

    @property
    def wakes(self) -> bool:
        return self.async_rewake

    async def run(self, occasion: Occasion) -> Exit:
        try:
            transport, child = await asyncio.get_running_loop().subprocess_exec(
                _Child,
                *self._arguments(occasion),
                cwd=occasion.directory,
                env={**occasion.env, **occasion.placeholders},
                umask=occasion.umask,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            raise HookFailed(f"could not start: {error}") from None
        try:
            stdin = cast(asyncio.WriteTransport, transport.get_pipe_transport(0))
            stdin.write(occasion.as_bytes())
            stdin.close()
            await child.finish()
        finally:
            if transport.get_returncode() is None:
                kill_group(transport.get_pid())
            transport.close()
        ended = Exit(transport.get_returncode() or 0, *map(as_text, map(bytes, child.output)))
        if ended.code in _CANNOT_START:
            raise HookFailed(f"could not start: {ended.stderr.strip()[:500]}")
        return ended

    def _arguments(self, occasion: Occasion) -> list[str]:
        """A shell takes placeholders from the environment, so their values are never code."""
        if self.args is not None:
            return [
                re.sub(r"\$\{([\w.]+)\}", lambda m: occasion.placeholders.get(m[1], m[0]), word)
                for word in (self.command, *self.args)
            ]
        if self.shell == "powershell":
            return ["pwsh", "-NoProfile", "-Command", self.command]
        return [self.shell or "/bin/sh", "-c", self.command]


class _Child(asyncio.SubprocessProtocol):
    def __init__(self) -> None:
        self.output = (bytearray(), bytearray())
        self._is_flooding = False
        self._ended, self._drained = asyncio.Event(), asyncio.Event()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if len(self.output[fd - 1]) + len(data) > LONGEST_OUTPUT:
            self._is_flooding = True
            self._ended.set()
        else:
            self.output[fd - 1].extend(data)

    def process_exited(self) -> None:
        self._ended.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self._drained.set()

    async def finish(self) -> None:
        await self._ended.wait()
        if not self._is_flooding:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._drained.wait(), _DRAIN_SECONDS)
        if self._is_flooding:
            raise HookFailed(f"was stopped after printing {LONGEST_OUTPUT >> 20} MiB")
