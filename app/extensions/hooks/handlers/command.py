"""Hooks that run a program."""

import re
from typing import Literal

from msgspec import field

from roost.app.config.child import Flooded, run_child
from roost.app.config.encoding import as_text
from roost.app.config.units import size_label
from roost.app.extensions.hooks.handlers.base import (
    LONGEST_OUTPUT,
    Exit,
    Handler,
    HookFailed,
    Occasion,
)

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
            code, stdout, stderr = await run_child(
                self._arguments(occasion),
                occasion.directory,
                {**occasion.env, **occasion.placeholders},
                stdin=occasion.as_bytes(),
                umask=occasion.umask,
                most_bytes=LONGEST_OUTPUT,
            )
        except (OSError, ValueError) as error:
            raise HookFailed(f"could not start: {error}") from None
        except Flooded:
            raise HookFailed(f"was stopped after printing {size_label(LONGEST_OUTPUT)}") from None
        ended = Exit(code, as_text(stdout), as_text(stderr))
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
