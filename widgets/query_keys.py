"""Typing a filter or a search, which has no cursor to move."""

from textual import events


def edits_query(key: str, character: str | None) -> bool:
    return bool(character and character.isprintable()) or key in ("backspace", "ctrl+u")


def edited(query: str, key: events.Key) -> str:
    return {"backspace": query[:-1], "ctrl+u": ""}.get(key.key, query + (key.character or ""))
