"""The keys and commands as lists to read or search: the help and the command palette."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from roost.app.client.commands.entering import enter
from roost.app.client.commands.registry import all_commands, command
from roost.app.client.picker import Item, Picker, Tab
from roost.app.client.session import SessionClient
from roost.keymaps.actions import BINDINGS, key_for
from roost.keymaps.table import Action, Keymap
from roost.keymaps.tables import KEYMAPS

_TERM_WIDTH = 20
_MOST_KEYS_SHOWN = 2
_IN_THE_PROMPT = ("Chat", "Editing", "Task", "Scroll", "Global")


@command("/help")
async def show_help(session: SessionClient) -> None:
    """List keys and commands"""
    picked = await session.front_end.pick(help_picker(_IN_THE_PROMPT, has_commands=True))
    if picked.item and picked.item.id.startswith("command:"):
        await enter(session, picked.item.id.replace("command:", "/"))


def help_picker(contexts: Sequence[str], *, has_commands: bool) -> Picker:
    """Each item's id is an action."""
    tabs = [
        Tab(_key_items(_keymaps_in(contexts)), "Keys here"),
        *([Tab([*_command_items()], "Commands")] if has_commands else []),
        Tab(_key_items(KEYMAPS, says_where=True), "All keys", intro="/keybindings changes them."),
    ]
    return Picker("Help", lambda: tabs, query="")


def palette_picker(contexts: Sequence[str], is_available: Callable[[str], bool]) -> Picker:
    """Each item's id is an action."""
    actions = {
        action.name: Item(
            action.name, action.description, term=key_for(action.name, keymap.context) or " "
        )
        for keymap in _keymaps_in(contexts)
        for action in keymap.actions
        if action.palette
    }
    items = {item.id: item for item in (*actions.values(), *_command_items())}
    tab = Tab([item for item in items.values() if is_available(item.id)])
    return Picker("Do what?", lambda: [tab], query="")


def _keymaps_in(contexts: Sequence[str]) -> list[Keymap]:
    """The innermost, and then the tables' order, which puts the everyday keys first."""
    live = (keymap for keymap in KEYMAPS if keymap.context in contexts)
    return sorted(live, key=lambda keymap: keymap.context != contexts[0])


def _key_items(keymaps: Iterable[Keymap], *, says_where: bool = False) -> list[Item]:
    def item(keymap: Keymap, action: Action, keys: list[str]) -> Item:
        term = ", ".join(keys[:_MOST_KEYS_SHOWN])
        term = term if len(term) < _TERM_WIDTH else keys[0]
        keywords = " ".join((action.name, keymap.title, *keys))
        return Item(
            action.name,
            action.description,
            keymap.title if says_where else "",
            keywords=keywords,
            term=term,
        )

    return [
        item(keymap, action, keys)
        for keymap in keymaps
        for action in keymap.actions
        if (keys := BINDINGS.keys_for(action.name, keymap.context))
    ]


def _command_items() -> Iterator[Item]:
    for entry in all_commands():
        action = f"command:{entry.names[0][1:]}"
        names = " ".join(entry.names)
        yield Item(action, entry.description, key_for(action), keywords=names, term=entry.usage)
