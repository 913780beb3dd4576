"""From a browser, nobody can choose a mode in which the agent stops asking."""

from typing import Any, TypeVar, cast

from msgspec.structs import replace

from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.config.modes import NOT_FROM_A_BROWSER, UNSUPERVISED
from roost.app.protocol.dialogs import Dialog
from roost.app.protocol.nested import each, with_each
from roost.app.protocol.requests import Configure, Request, Respond
from roost.app.protocol.topics.permissions import CycleMode, UpdatePermissions

T = TypeVar("T")


class BrowserGuard:
    def outgoing(self, request: Request[T]) -> Request[T]:
        if any(mode in UNSUPERVISED for mode in _modes_in(request)):
            raise RoostError(NOT_FROM_A_BROWSER)
        if isinstance(request, CycleMode):
            return cast(Request[T], replace(request, in_browser=True))
        return request

    def incoming(self, message: T) -> T:
        return with_each(Dialog, _without_such_choices, message)


def _modes_in(request: Request[Any]) -> list[str | None]:
    match request:
        case Configure():
            return [request.mode]
        case UpdatePermissions():
            return [request.update.mode]
        case Respond():
            return [request.answer.choice]
    return [launch.flags.permission_mode for launch in each(Launch, request)]


def _without_such_choices(dialog: Dialog) -> Dialog:
    choices = tuple(choice for choice in dialog.choices if choice.id not in UNSUPERVISED)
    return dialog if choices == dialog.choices else replace(dialog, choices=choices, selected=0)
