"""Moving, deleting, cutting and undoing, as in a shell."""

import re
from collections.abc import Callable
from functools import partial

from roost.app.client.composing.composer import Composer, action
from roost.keymaps.buffer import after, before, line_end

_REACH = 2_000
_PLACEHOLDER = "\U00108000-\U0010fffd"
_LETTER = rf"[^\s!-/:-@\[-`{{-~、。，{_PLACEHOLDER}]"
# `foo.ts`, `snake_case` and `don't` are each one word, as Unicode has it.
_WORD = re.compile(rf"[{_PLACEHOLDER}]|(?:{_LETTER}|_)+(?:[.'](?:{_LETTER}|_)+)*")
_READLINE_WORD = re.compile(rf"[{_PLACEHOLDER}]|{_LETTER}+")
_UNBROKEN = re.compile(r"\S+")
Target = Callable[[Composer], int]


def _is_readline(composer: Composer) -> bool:
    return composer.settings.keybinding_flavor == "readline"


def _words(composer: Composer) -> re.Pattern[str]:
    return _READLINE_WORD if _is_readline(composer) else _WORD


def _word_back(composer: Composer, words: re.Pattern[str] | None = None) -> int:
    field = composer.field
    first = max(field.cursor - _REACH, field.floor)
    found = (words or _words(composer)).finditer(field.text, first, field.cursor)
    return max((word.start() for word in found), default=first)


def _word_forward(composer: Composer) -> int:
    """Readline stops where this word ends, and the default where the next one starts."""
    field = composer.field
    for word in _words(composer).finditer(field.text, field.cursor):
        if _is_readline(composer):
            return word.end()
        if word.start() > field.cursor:
            return word.start()
    return len(field.text)


def _left(composer: Composer) -> int:
    return before(composer.field.text, composer.field.cursor)


def _right(composer: Composer) -> int:
    return after(composer.field.text, composer.field.cursor)


def _line_start(composer: Composer) -> int:
    return composer.field.line_start


def _line_end(composer: Composer) -> int:
    return line_end(composer.field.text, composer.field.cursor)


def _move(target: Target, composer: Composer, *, selecting: bool = False) -> bool:
    """On an empty prompt these keys are free for the desktop."""
    if not composer.field.text and composer.suggestion and target is _right:
        composer.insert(composer.suggestion)
    else:
        composer.field.move(target(composer), selecting=selecting)
    return bool(composer.field.text or composer.search)


_TARGETS: dict[str, Target] = {
    "Left": _left,
    "Right": _right,
    "WordLeft": _word_back,
    "WordRight": _word_forward,
    "LineStart": _line_start,
    "LineEnd": _line_end,
}
for _name, _target in _TARGETS.items():
    action(f"editing:move{_name}")(partial(_move, _target))
    action(f"editing:select{_name}")(partial(_move, _target, selecting=True))


def _delete(composer: Composer, to: int) -> bool:
    field, (start, end) = composer.field, composer.selection
    had_text = bool(field.text)
    field.replace(*((start, end) if start < end else sorted((field.cursor, to))))
    return had_text or bool(composer.search)


@action("editing:deleteLeft")
def delete_left(composer: Composer) -> bool:
    if composer.vim_mode not in ("", "INSERT"):
        return _move(_left, composer)
    return _delete(composer, _left(composer))


@action("editing:deleteRight")
def delete_right(composer: Composer) -> bool:
    return _delete(composer, _right(composer))


def _cut(composer: Composer, to: int) -> bool:
    field = composer.field
    start, end = sorted((field.cursor, to))
    if cut := field.text[start:end]:
        if composer.last_action.startswith("editing:cut"):
            composer.kills.extend(cut, at_start=to < field.cursor)
        else:
            composer.kills.add(cut)
        field.replace(start, end)
    return bool(cut or field.text or composer.search)


@action("editing:cutLineEnd")
def cut_line_end(composer: Composer) -> bool:
    return _cut(composer, max(_line_end(composer), _right(composer)))


@action("editing:cutLineStart")
def cut_line_start(composer: Composer) -> bool:
    return _cut(composer, min(_line_start(composer), _left(composer)))


@action("editing:cutWordLeft")
def cut_word_left(composer: Composer) -> bool:
    return _cut(composer, _word_back(composer, _UNBROKEN if _is_readline(composer) else None))


@action("editing:cutWordRight")
def cut_word_right(composer: Composer) -> bool:
    remove = _cut if _is_readline(composer) else _delete
    return remove(composer, _word_forward(composer))


@action("editing:yank")
def yank(composer: Composer) -> bool:
    """With nothing cut, the key is free for a question's use."""
    if cut := composer.kills.top:
        composer.field.replace(*composer.field.selection, cut)
    return bool(cut)


@action("editing:yankOlder")
def yank_older(composer: Composer) -> None:
    field, kills = composer.field, composer.kills
    is_after_yank = composer.last_action.startswith("editing:yank")
    if is_after_yank and field.text.endswith(kills.top, 0, field.cursor):
        start = field.cursor - len(kills.top)
        kills.rotate()
        field.replace(start, field.cursor, kills.top)


@action("chat:newline")
def newline(composer: Composer) -> None:
    composer.draft.type("\n")


@action("chat:undo")
def undo(composer: Composer) -> None:
    composer.draft.undo()
