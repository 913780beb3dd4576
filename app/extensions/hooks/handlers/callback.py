"""Hooks that are functions of the program that runs the session. No file can declare one."""

import json
from typing import ClassVar

from roost.app.config.errors import RoostError
from roost.app.extensions.hooks.handlers.base import Exit, Handler, Occasion


class Callback(Handler, frozen=True, kw_only=True):
    usual_timeout: ClassVar[float] = 60

    id: str
    on_failure: str = "continue"

    @property
    def label(self) -> str:
        return self.id

    @property
    def blocks_on_failure(self) -> bool:
        return self.on_failure == "block"

    async def run(self, occasion: Occasion) -> Exit:
        assert occasion.caller
        request = {
            "subtype": "hook_callback",
            "callback_id": self.id,
            "input": occasion.input,
            "tool_use_id": occasion.input.get("tool_use_id"),
        }
        try:
            return Exit(0, json.dumps(await occasion.caller.ask(request)))
        except RoostError as error:
            return Exit(1, stderr=str(error))
