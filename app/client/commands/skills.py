from typing import get_args

from roost.app.client.commands.registry import command
from roost.app.client.picker import Item, Picker, Tab, Verb
from roost.app.client.session import SessionClient
from roost.app.config.errors import RoostError
from roost.app.config.schema import Visibility
from roost.app.config.settings import SettingsFiles
from roost.app.protocol.dialogs import Prose, Table
from roost.app.protocol.text import counted
from roost.app.protocol.topics.extensions import Inventory, ListExtensions, SkillEntry

_MEANINGS = {
    "on": "on",
    "name-only": "the model sees its name but not its description",
    "user-invocable-only": "hidden from the model",
    "off": "off",
}


async def inventory_of(session: SessionClient) -> Inventory:
    return await session.request(ListExtensions(session.launch, session.id))


def problems_tab(inventory: Inventory) -> list[Tab]:
    items = [Item(text, text, preview=(Prose(text),)) for text in inventory.problems]
    return [Tab(items, f"Problems ({len(items)})")] if items else []


@command("/skills")
async def skills(session: SessionClient) -> None:
    """List skills and custom commands, and set who sees them"""
    inventory = await inventory_of(session)

    async def cycle_visibility(item: Item) -> None:
        nonlocal inventory
        session.require_local("Setting who sees a skill")
        skill: SkillEntry = item.value
        if skill.source == "plugin":
            raise RoostError("A plugin's skills come and go with the plugin.")
        states = get_args(Visibility)
        wanted = states[(states.index(skill.visibility) + 1) % len(states)]
        with SettingsFiles(session.launch).editing("local") as settings:
            if not isinstance(overrides := settings.setdefault("skillOverrides", {}), dict):
                raise RoostError("skillOverrides in the local settings is not an object.")
            overrides[skill.name] = wanted
        inventory = await inventory_of(session)

    def tabs() -> list[Tab]:
        verb = Verb("skills:cycleVisibility", "visibility", cycle_visibility)
        items = [_item(session, skill) for skill in inventory.skills]
        empty = "No skills are loaded. Add one as .roost/skills/<name>/SKILL.md."
        return [Tab(items, "Skills", [verb], empty=empty), *problems_tab(inventory)]

    picked = await session.front_end.pick(Picker("Skills", tabs, context="Skills"))
    if picked.item and picked.item.value and picked.item.value.is_for_user:
        session.composer.replace_all(f"/{picked.item.id} ")


def _item(session: SessionClient, skill: SkillEntry) -> Item:
    users = (["you"] if skill.is_for_user else []) + (["the model"] if skill.is_for_model else [])
    facts = {
        "Started by": " or ".join(users) or "nobody",
        "Visibility": _MEANINGS[skill.visibility],
        "File": "" if skill.source == "bundled" else session.short_path(skill.path),
    }
    return Item(
        skill.name,
        f"/{skill.name} {skill.argument_hint}".strip(),
        skill.source if skill.visibility == "on" else f"{skill.visibility} · {skill.source}",
        preview=(Prose(skill.description), Table("", tuple(f for f in facts.items() if f[1]))),
        keywords=skill.description,
        value=skill,
    )


@command("/reload-skills")
async def reload_skills(session: SessionClient) -> None:
    """Look for changed skills, agents and output styles now"""
    found = await inventory_of(session)
    counts = f"{counted(len(found.skills), 'skill')} and {counted(len(found.agents), 'agent')}"
    trouble = f" /skills lists {counted(len(found.problems), 'problem')}." if found.problems else ""
    session.note("info", f"Found {counts}.{trouble}")


@command("/output-style")
async def output_style(session: SessionClient, name: str = "") -> None:
    """Choose how the agent talks, for this project's next conversation"""
    session.require_local("/output-style")
    styles, files = (await inventory_of(session)).styles, SettingsFiles(session.launch)
    spellings = {style.lower(): style for style in styles}
    if name and name.lower() not in spellings:
        raise RoostError(f"Choose from {', '.join(styles)}.")
    if not name:
        current = spellings.get((files.current().values.output_style or "default").lower(), "")
        items = [
            Item(style, style + (" (current)" if style == current else ""), description)
            for style, description in styles.items()
        ]
        picker = Picker("Output style", lambda: [Tab(items)], selected=current)
        if not (item := (await session.front_end.pick(picker)).item):
            return
        name = item.id
    with files.editing("local") as settings:
        settings["outputStyle"] = chosen = spellings[name.lower()]
    session.note("info", f"The output style is {chosen}, from the next /clear or new session.")
