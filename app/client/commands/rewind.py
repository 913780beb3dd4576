"""`/rewind`: going back to before a prompt."""

from pathlib import Path
from typing import Literal

from roost.app.client.commands.conversations import switch_to_copy
from roost.app.client.commands.registry import command
from roost.app.client.labels import ago_label
from roost.app.client.picker import Item, Picker, Tab, Verb
from roost.app.client.session import SessionClient
from roost.app.client.switching import switch_to
from roost.app.config.errors import RoostError
from roost.app.protocol.dialogs import Body, Choice, Dialog, Prose, Table
from roost.app.protocol.requests import Target
from roost.app.protocol.text import counted
from roost.app.protocol.topics import checkpoints as q
from roost.app.protocol.topics.stored import Branch

_MOST_BOXES = 12
_MOST_NAMED = 10


@command("/rewind", "/checkpoint", "/undo", waits=True, switches=True)
async def rewind(session: SessionClient) -> None:
    """Go back to before a prompt: the code, the conversation or both"""
    trail = await session.request(q.ListCheckpoints(session.id))
    items = [
        Item(str(point.prompt), point.excerpt, ago_label(point.time), value=point)
        for point in trail.prompts
    ]
    if trail.was_rewound:
        items.insert(0, Item("rewound", "Go back to the conversation from before the last rewind"))
    if trail.cleared:
        items.insert(0, Item("cleared", "Go back to the conversation from before /clear"))
    if not items:
        raise RoostError("There is nothing to rewind to yet.")
    item: Item | None = items[-1]
    while item and (item := await _pick(session, items, item)):
        if item.id == "rewound":
            await switch_to_copy(session, Branch(session.id, before_rewind=True))
        elif item.id == "cleared":
            await switch_to(session, Target(resume=trail.cleared))
        if not item.value or await _act_on(session, item.value):
            return


async def _pick(session: SessionClient, items: list[Item], selected: Item) -> Item | None:
    verbs = [
        Verb("messageSelector:top", "", lambda: picker.select(0), takes_item=False),
        Verb("messageSelector:bottom", "", lambda: picker.select(len(items)), takes_item=False),
    ]
    tab = Tab(items, verbs=verbs, intro="Go back to just before which prompt?")
    picker: Picker = Picker(
        "Rewind", lambda: [tab], context="MessageSelector", selected=selected.id
    )
    return (await session.front_end.pick(picker)).item


async def _act_on(session: SessionClient, point: q.Checkpoint) -> bool:
    """False takes the user back to the list."""
    plan = await session.request(q.PlanUndo(session.id, point.prompt))
    answer = await session.front_end.ask(_menu(session, point, plan))
    files = plan.files if answer.choice in ("both", "code") else ()
    if answer.choice == "back" or (chosen := await _choose_files(session, files)) is None:
        return False
    undone = (
        await session.request(q.RestoreFiles(session.id, point.prompt, chosen)) if files else None
    )
    try:
        if answer.choice in ("both", "conversation"):
            session.composer.give_back(await session.request(q.Rewind(session.id, point.prompt)))
            session.note("info", "Rewound the conversation. Its prompt is back in the input.")
        elif answer.choice != "code":
            side: Literal["since", "before"] = "since" if answer.choice == "since" else "before"
            request = q.SummariseAround(session.id, point.prompt, side, answer.comment)
            if (text := await session.request(request)) and side == "since":
                session.composer.give_back(text)
    finally:
        if undone:
            session.note("warning" if undone.skipped else "info", _report(session, undone))
    return True


def _menu(session: SessionClient, point: q.Checkpoint, plan: q.UndoPlan) -> Dialog:
    name = session.short_path
    sure = tuple((undo.action, name(undo.path)) for undo in plan.files if not undo.doubt)
    doubtful = tuple((u.action, f"{name(u.path)}: {u.doubt}") for u in plan.files if u.doubt)
    skipped = tuple(("skip", f"{name(path)}: {reason}") for path, reason in plan.skipped)
    tables = (
        Table("Restoring the code would", sure),
        Table("And only if you say so", doubtful),
        Table("It cannot restore everything", skipped),
    )
    body: list[Body] = [table for table in tables if table.rows]
    can_summarise, has_code = point.is_in_context, bool(plan.files)
    offered = (
        (has_code, Choice("both", "Restore code and conversation")),
        (True, Choice("conversation", "Restore conversation")),
        (has_code, Choice("code", "Restore code")),
        (can_summarise, Choice("since", "Summarize from here", takes_comment=True)),
        (can_summarise, Choice("before", "Summarize up to here", takes_comment=True)),
        (True, Choice("back", "Never mind")),
    )
    return Dialog(
        f"Go back to before this prompt, sent {ago_label(point.time)}?",
        (
            Prose(f"> {' '.join(point.excerpt[:200].split())}"),
            *(body or [Prose("This session has changed no file since.")]),
        ),
        tuple(choice for is_offered, choice in offered if is_offered),
        "back",
    )


async def _choose_files(
    session: SessionClient, files: tuple[q.Undo, ...]
) -> tuple[q.Undo, ...] | None:
    """A file that may hold somebody else's work is restored only if it is ticked."""
    sure = tuple(undo for undo in files if not undo.doubt)
    if not (doubtful := [undo for undo in files if undo.doubt]):
        return sure
    groups = {
        f"{u.action.capitalize()} {session.short_path(u.path)}: {u.doubt}": [u] for u in doubtful
    }
    if len(groups) > _MOST_BOXES:
        groups = _by_folder(session, doubtful)
    boxes = (Choice(label, label, ticked=False) for label in groups)
    go = f"Restore {counted(len(sure), 'file')} and any ticked" if sure else "Restore those ticked"
    answer = await session.front_end.ask(
        Dialog(
            "These may hold work that is not this session's",
            (Prose("Tick any to put back too. What they hold now is saved first."),),
            (*boxes, Choice("go", go), Choice("back", "Never mind")),
            "back",
        )
    )
    ticked = tuple(undo for label in answer.ticked for undo in groups[label])
    return sure + ticked if answer.choice == "go" else None


def _by_folder(session: SessionClient, files: list[q.Undo]) -> dict[str, list[q.Undo]]:
    folders: dict[str, list[q.Undo]] = {}
    for undo in files:
        top, is_nested, _ = session.short_path(undo.path).partition("/")
        folders.setdefault(f"{top}/" if is_nested else "the top folder", []).append(undo)
    if len(folders) > _MOST_BOXES:
        folders = {"all": files}
    return {f"{counted(len(some), 'file')} in {folder}": some for folder, some in folders.items()}


def _report(session: SessionClient, undone: q.Undone) -> str:
    lines = [f"Restored {counted(len(undone.restored), 'file')}."]
    if skipped := undone.skipped:
        lines = [f"Restored the code, but skipped {counted(len(skipped), 'file')}:"]
        lines += (
            f"  {session.short_path(path)}: {reason}" for path, reason in skipped[:_MOST_NAMED]
        )
    if undone.backup:
        where = session.launch.paths.shorten(Path(undone.backup))
        lines.append(f"What they held until now is in {where}")
    return "\n".join(lines)
