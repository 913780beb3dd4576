"""Reading keybindings.json. A bad entry costs only itself, and its warning names its line."""

from collections.abc import Callable, Iterable, Iterator

from roost.app.config.located import Member, Members
from roost.keymaps.actions import ACTIONS, BINDINGS
from roost.keymaps.bindings import Binding
from roost.keymaps.spelling import Chord, parse_chord
from roost.keymaps.tables import KEYMAPS

Warn = Callable[[int, str], None]
_CONTEXTS = {keymap.context for keymap in KEYMAPS}
_RESERVED = {
    "ctrl+c": "it always interrupts",
    "ctrl+d": "it always exits",
    "ctrl+m": "terminals send it as enter",
    "capslock": "terminals do not send it",
}
_TAKEN_OUTSIDE = {"ctrl+b": "tmux", "ctrl+a": "GNU screen", "ctrl+z": "job control"}
# Claude Code lists these among its defaults. Taken at its word, Enter on "No" would approve.
_SAME_AS_DEFAULT = (
    Binding("Confirmation", ("enter",), "confirm:yes"),
    Binding("Confirmation", ("esc",), "confirm:no"),
)


def changes_in(file: Members, warn: Warn) -> Iterator[Binding]:
    blocks = file.find("bindings")
    if not blocks or not isinstance(blocks.value, list):
        if file:
            warn((blocks or file[0]).line, 'expected "bindings" with a list')
        return
    lines: dict[tuple[str, Chord], int] = {}
    for context, entry in _entries(blocks, warn):
        try:
            chord = parse_chord(entry.key)
            if earlier := lines.get((context, chord)):
                warn(entry.line, f"{entry.key} is also set on line {earlier}; this one counts")
            elif Binding(context, chord, entry.value) in (*BINDINGS.defaults, *_SAME_AS_DEFAULT):
                lines[context, chord] = entry.line
                continue
            _check(chord, entry.value)
        except ValueError as error:
            warn(entry.line, str(error))
            continue
        if entry.value and (owner := _TAKEN_OUTSIDE.get(chord[0])):
            warn(entry.line, f"{owner} may take {chord[0]} before Roost sees it")
        lines[context, chord] = entry.line
        yield Binding(context, chord, entry.value, is_custom=True)


def _entries(blocks: Member, warn: Warn) -> Iterator[tuple[str, Member]]:
    for block in blocks.value:
        block = block if isinstance(block, Members) else Members()
        context, entries = block.find("context"), block.find("bindings")
        if not (context and entries and isinstance(entries.value, Members)):
            line = (block[0] if block else blocks).line
            warn(line, 'expected {"context": "…", "bindings": {"key": "action"}}')
        elif str(context.value) not in _CONTEXTS:
            warn(context.line, _unknown("context", str(context.value), _CONTEXTS))
        else:
            yield from ((context.value, entry) for entry in entries.value)


def _check(chord: Chord, action: object) -> None:
    if reason := _RESERVED.get(chord[0]):
        raise ValueError(f"{chord[0]} cannot be changed: {reason}")
    if not isinstance(action, str | None):
        raise ValueError("expected an action's name, or null to unbind")
    if action is not None and action not in ACTIONS and not action.startswith("command:"):
        raise ValueError(_unknown("action", action, ACTIONS))


def _unknown(kind: str, name: str, known: Iterable[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(name, list(known), 1, 0.8)
    return f'there is no {kind} "{name}"' + (f'; did you mean "{close[0]}"?' if close else "")
