import re
from typing import get_args

from roost.app.client.commands.registry import command
from roost.app.client.picker import Item, Picker, Tab, Verb
from roost.app.client.plugin_list import PluginList, change_plugins, configure
from roost.app.client.session import SessionClient
from roost.app.config.errors import RoostError
from roost.app.protocol.dialogs import Prose
from roost.app.protocol.topics import plugins as p

_VERBS = get_args(p.Verb)
_ACTION = re.compile(
    rf"({'|'.join(_VERBS)})(?: (?!-)(.+?))??(?: (?:-s|--scope)[ =](user|project|local))?"
)
_NEEDS_NO_SUBJECT = ("prune", "marketplace update")


@command("/plugin", "/plugins")
async def plugin(session: SessionClient, action: str = "") -> None:
    """Find, install and manage plugins and their marketplaces"""
    action = " ".join(action.split())
    if action in ("", "list", "marketplace", "marketplace list"):
        listing = PluginList(session, await session.request(p.ListPlugins(session.id)))
        if action.startswith("marketplace"):
            listing.picker.show_tab(2)
        await session.front_end.pick(listing.picker)
        return
    if not (match := _ACTION.fullmatch(action)):
        raise RoostError(f"Choose from {', '.join(_VERBS)}. Give a name, and maybe --scope.")
    verb, subject, scope = match.groups()
    if not subject and verb not in _NEEDS_NO_SUBJECT:
        raise RoostError(f"Say which: /plugin {verb} NAME.")
    if verb == "configure":
        await configure(session, await _with_options(session, subject))
    else:
        await change_plugins(session, p.Change(verb, subject or "", scope))  # type: ignore[arg-type]


async def _with_options(session: SessionClient, name: str) -> p.PluginEntry:
    for entry in (await session.request(p.ListPlugins(session.id))).plugins:
        if entry.options and name in (entry.id, entry.id.partition("@")[0]):
            return entry
    raise RoostError(f"There is no plugin {name!r} that has options.")


@command("/reload-plugins")
async def reload_plugins(session: SessionClient) -> None:
    """Look for changed plugins now, and restart their servers if those changed"""
    session.note("info", "\n".join((await session.request(p.ReloadPlugins(session.id))).lines))


@command("/import")
async def import_(session: SessionClient, agent: str = "") -> None:
    """Copy instructions, servers, commands, agents and skills from codex or gemini"""
    words = agent.split()
    agent = " ".join(word for word in words if word not in ("--dry-run", "--yes"))
    found = await session.request(p.ListImports(session.launch, agent))
    ready = {each.id: each.label for each in found if not each.obstacle}
    skipped = [f"Skipped {each.label}: {each.obstacle}." for each in found if each.obstacle]
    if not ready or "--dry-run" in words:
        listed = [f"Found {label}" for label in ready.values()] or ["There is nothing to import."]
        session.note("info", "\n".join([*skipped, *listed]))
        return
    if "--yes" in words:
        chosen = list(ready)
    else:
        chosen, skipped = await _choose_imports(session, found), []
    if chosen:
        outcome = await session.request(p.Import(session.launch, agent, chosen))
        session.note("info", "\n".join([*skipped, *outcome.lines]))


async def _choose_imports(session: SessionClient, found: list[p.Importable]) -> list[str]:
    ready, left_out = [each for each in found if not each.obstacle], set[str]()
    skipped = [
        Item(each.id, each.label, preview=(Prose(f"Skipped: {each.obstacle}."),))
        for each in found
        if each.obstacle
    ]

    def item(each: p.Importable) -> Item:
        mark = "[ ]" if each.id in left_out else "[x]"
        return Item(each.id, f"{mark} {each.label}", preview=(Prose(each.label),))

    def tabs() -> list[Tab]:
        verbs = [
            Verb("select:accept", "import those ticked", lambda: picker.close("chosen"), False),
            Verb(
                "imports:toggle", "tick", lambda at: left_out.symmetric_difference_update({at.id})
            ),
        ]
        return [Tab([*map(item, ready)], "Found", verbs), Tab(skipped, f"Skipped ({len(skipped)})")]

    picked = await session.front_end.pick(picker := Picker("Import", tabs, context="Imports"))
    is_agreed = picked.how == "chosen" and picker.tab_index == 0
    return [each.id for each in ready if is_agreed and each.id not in left_out]
