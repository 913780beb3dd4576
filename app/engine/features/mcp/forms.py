"""A server's form as dialogs: first all that is typed, and then one for each choice."""

import math
from collections.abc import Awaitable, Callable
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from roost.app.extensions.mcp.host import Json
from roost.app.protocol.dialogs import Answer, Choice, Dialog, Field, Prose
from roost.app.protocol.text import printable

DECLINE = Choice("decline", "Decline")
_MOST_PARTS = 100
_FIELDS_A_PAGE = 8


class NotFilled(Exception):
    def __init__(self, action: str) -> None:
        self.action = action


class _Option(Struct, frozen=True):
    const: Any = None
    title: str = ""


class _Property(Struct, frozen=True, rename="camel"):
    type: str = "string"
    title: str = ""
    description: str = ""
    default: Any = None
    enum: list[Any] = []
    enum_names: list[str] = []
    one_of: list[_Option] = []
    any_of: list[_Option] = []
    items: "_Property | None" = None
    minimum: float = -math.inf
    maximum: float = math.inf
    min_length: int = 0
    max_length: float = math.inf
    min_items: int = 0
    max_items: float = math.inf

    @property
    def options(self) -> list[tuple[str, Any]]:
        """Each one's label and value. There are none if it is typed."""
        if self.items:
            return self.items.options
        if self.type == "boolean":
            return [("Yes", True), ("No", False)]
        labels = [*self.enum_names, *map(str, self.enum[len(self.enum_names) :])]
        titled = [option for option in (*self.one_of, *self.any_of) if option.const is not None]
        options = [(option.title or str(option.const), option.const) for option in titled]
        return (options or list(zip(labels, self.enum, strict=False)))[:_MOST_PARTS]

    def read(self, text: str) -> Any:
        if self.type not in ("number", "integer"):
            _insist(len(text), self.min_length, self.max_length, " characters")
            return text
        kind: Any = int if self.type == "integer" else int | float
        try:
            value = msgspec.json.decode(text, type=kind)
        except msgspec.DecodeError:
            raise ValueError(f"needs a {'whole ' if kind is int else ''}number") from None
        _insist(value, self.minimum, self.maximum)
        return value


class _Schema(Struct, frozen=True):
    properties: dict[str, _Property] = {}
    required: list[str] = []


class Form:
    def __init__(
        self, title: str, request: Json, ask: Callable[[Dialog], Awaitable[Answer | None]]
    ) -> None:
        self._schema = msgspec.convert(request.get("requestedSchema", {}), _Schema)
        self._page = Dialog(title, (Prose(request["message"]),), (), "cancel")
        self._ask_user = ask

    async def fill(self) -> Json:
        properties = dict(list(self._schema.properties.items())[:_MOST_PARTS])
        typed = {name: part for name, part in properties.items() if not part.options}
        chosen = {name: part for name, part in properties.items() if part.options}
        content: Json = {}
        # A form with no parts still needs an answer.
        for start in range(0, len(typed) or int(not chosen), _FIELDS_A_PAGE):
            is_last = not chosen and start + _FIELDS_A_PAGE >= len(typed)
            page = dict(list(typed.items())[start : start + _FIELDS_A_PAGE])
            content |= await self._type(page, "Send" if is_last else "Next")
        for name, part in chosen.items():
            value = await (self._tick if part.items else self._choose)(name, part)
            content |= {} if value is None else {name: value}
        return content

    async def _ask(self, dialog: Dialog) -> Answer:
        answer = await self._ask_user(replace(dialog, choices=(*dialog.choices, DECLINE)))
        if not answer or answer.choice in ("cancel", "decline"):
            raise NotFilled(answer.choice if answer else "cancel")
        return answer

    async def _type(self, parts: dict[str, _Property], verb: str) -> Json:
        labels = {name: _one_line(part.title or name) for name, part in parts.items()}
        notes = [f"{labels[name]}: {p.description}" for name, p in parts.items() if p.description]
        page = self._page
        if notes:
            page = replace(page, body=(*page.body, Prose("\n".join(notes))))
        marks = dict.fromkeys(self._schema.required, " *")
        texts = {
            name: "" if p.default is None else _one_line(p.default) for name, p in parts.items()
        }
        while True:
            fields = tuple(
                Field(f"form.{name}", labels[name] + marks.get(name, ""), text)
                for name, text in texts.items()
            )
            answer = await self._ask(replace(page, choices=(Choice("send", verb, fields=fields),)))
            texts = {name: answer.values.get(f"form.{name}", "").strip() for name in parts}
            content, faults = {}, []
            for name, text in texts.items():
                try:
                    if text:
                        content[name] = parts[name].read(text)
                    elif name in self._schema.required:
                        raise ValueError("needs a value")
                except ValueError as fault:
                    faults.append(f"{labels[name]} {fault}.")
            if not faults:
                return content
            page = replace(page, problem=" ".join(faults))

    def _page_for(self, name: str, part: _Property) -> Dialog:
        question = ": ".join(filter(None, (part.title or name, part.description)))
        return replace(self._page, body=(*self._page.body, Prose(question)))

    async def _choose(self, name: str, part: _Property) -> Any:
        options = part.options
        if name not in self._schema.required:
            options = [*options, ("Leave it out", None)]
        choices = tuple(Choice(str(index), label) for index, (label, _) in enumerate(options))
        usual = next((i for i, (_, value) in enumerate(options) if value == part.default), 0)
        answer = await self._ask(
            replace(self._page_for(name, part), choices=choices, selected=usual)
        )
        return options[int(answer.choice)][1]

    async def _tick(self, name: str, part: _Property) -> list[Any] | None:
        page, options = self._page_for(name, part), part.options
        values = part.default if isinstance(part.default, list) else []
        while True:
            boxes = (Choice(str(i), o[0], ticked=o[1] in values) for i, o in enumerate(options))
            answer = await self._ask(replace(page, choices=(*boxes, Choice("done", "Done"))))
            values = [value for i, (_, value) in enumerate(options) if str(i) in answer.ticked]
            if not values and name not in self._schema.required:
                return None
            try:
                _insist(len(values), part.min_items, part.max_items, " ticked")
                return values
            except ValueError as fault:
                page = replace(page, problem=f"It {fault}.")


def _one_line(value: object) -> str:
    return printable(" ".join(str(value).split()))


def _insist(amount: float, least: float, most: float, unit: str = "") -> None:
    if amount < least:
        raise ValueError(f"needs at least {least:g}{unit}")
    if amount > most:
        raise ValueError(f"takes at most {most:g}{unit}")
