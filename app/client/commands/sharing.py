"""Commands that take text out of the conversation."""

import time
from collections.abc import Iterator
from itertools import groupby

from roost.app.client.asking import agrees, ask_for_text
from roost.app.client.commands.registry import command
from roost.app.client.picker import Item, Picker, Tab, Verb
from roost.app.client.session import SessionClient
from roost.app.client.transcript import Reply, Said, Transcript
from roost.app.client.transcript_text import as_text
from roost.app.config.errors import RoostError
from roost.app.config.files import make_folders, replace_file
from roost.app.protocol.dialogs import Choice, Code, Dialog, Field
from roost.app.protocol.text import counted


@command("/copy")
async def copy(session: SessionClient, n: str = "1") -> None:
    """Copy the last reply, or the nth from the end, or a code block in it"""
    if not (n.isdecimal() and int(n)):
        raise RoostError("/copy takes a number: 1 is the last reply, 2 the one before.")
    while len(replies := _replies(session.transcript)) <= int(n) and session.transcript.older:
        await session.load_older()
    if len(replies) < int(n):
        raise RoostError(f"This conversation has {counted(len(replies), 'reply', 'replies')}.")
    text: str | None = replies[-int(n)]
    if text and (blocks := list(_code_blocks(text))):
        text = await _pick_part(session, [Code(text, "markdown"), *blocks])
    if text:
        session.note("info", await session.front_end.copy(text))


def _replies(transcript: Transcript) -> list[str]:
    shown = (entry for entry in transcript if getattr(entry, "kind", "") != "thinking")
    runs = (list(run) for _, run in groupby(shown, type))
    joined = ("\n\n".join(e.text for e in run if isinstance(e, Reply)) for run in runs)
    return list(filter(None, joined))


def _code_blocks(markdown: str) -> Iterator[Code]:
    from markdown_it import MarkdownIt

    for token in MarkdownIt().parse(markdown):
        if token.type == "fence":
            yield Code(token.content.removesuffix("\n"), token.info.strip().partition(" ")[0])


async def _pick_part(session: SessionClient, parts: list[Code]) -> str | None:
    async def write(item: Item) -> None:
        name = await ask_for_text(session.front_end, "Write it to a file", "File", verb="Write")
        if name and await _write(session, name, item.value + "\n"):
            picker.close()

    items = [
        Item(
            str(index),
            part.text.strip().partition("\n")[0] if index else "The whole reply",
            f"{part.language if index else ''} {counted(len(part.text.splitlines()), 'line')}",
            preview=(part,),
            value=part.text,
        )
        for index, part in enumerate(parts)
    ]
    tab = Tab(items, verbs=[Verb("copy:write", "write to a file", write)])
    picker = Picker("Copy which part?", lambda: [tab], context="Copy")
    item = (await session.front_end.pick(picker)).item
    return item.value if item else None


@command("/export")
async def export(session: SessionClient, file: str = "") -> None:
    """Save the conversation as text, or copy it"""
    await session.load_everything()
    if not any(isinstance(entry, Said) for entry in session.transcript):
        raise RoostError("There is nothing to export yet.")
    text = as_text(session.transcript)
    if not file:
        name = Field("file", "File", time.strftime("conversation-%Y-%m-%d-%H%M%S.txt"))
        choices = (Choice("copy", "Copy it"), Choice("save", "Save it", fields=(name,)))
        answer = await session.front_end.ask(Dialog("Export the conversation", (), choices, ""))
        if answer.choice == "copy":
            session.note("info", await session.front_end.copy(text))
        file = answer.values["file"].strip() if answer.choice == "save" else ""
    if file:
        await _write(session, file, text)


async def _write(session: SessionClient, name: str, text: str) -> bool:
    """False if the user would rather keep the file that is there."""
    launch, here = session.launch, session.local_folder
    path = launch.paths.expand(name.strip("'\""), here).resolve()
    shown = launch.paths.shorten(path, here)
    if path.exists() and not path.is_file():
        raise RoostError(f"{shown} is not a file. Give a file's name.")
    if path.exists() and not await agrees(session.front_end, f"Replace {shown}?", usually=False):
        return False
    make_folders(path.parent, 0o777 & ~launch.umask)
    replace_file(path, text.encode(errors="replace"), 0o666 & ~launch.umask)
    session.note("info", f"Saved to {shown}.")
    return True
