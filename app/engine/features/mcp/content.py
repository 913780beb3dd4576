"""What a server sends, as something that the model can take. What does not fit goes to a file."""

import asyncio
import base64
import json
import mimetypes
import os
from pathlib import Path

from roost.app.config.env import number
from roost.app.config.files import make_private_folder, replace_file
from roost.app.engine.context import BYTES_PER_TOKEN
from roost.app.engine.features.subagents.reports import harmless
from roost.app.engine.session import Session
from roost.app.extensions.mcp.host import Json
from roost.app.protocol.records import Block
from roost.app.protocol.text import counted
from roost.app.protocol.topics.prompt import Mention
from roost.app.tools.errors import ToolError
from roost.app.tools.isolated.runner import run_isolated
from roost.app.tools.result import Result

_TOKENS_TO_WARN = 10_000
_LONGEST_ASKED_FOR = 500_000
_PREVIEW = 2_000
_MOST_FILES = 10


async def from_call(session: Session, name: str, answer: Json, room: object = None) -> Result:
    blocks = answer.get("content", [])
    if "structuredContent" in answer and not any(block["type"] == "text" for block in blocks):
        blocks = [*blocks, {"text": json.dumps(answer["structuredContent"], ensure_ascii=False)}]
    return await from_blocks(session, name, blocks, room, failed=answer.get("isError", False))


async def from_blocks(
    session: Session, name: str, blocks: list[Json], room: object = None, *, failed: bool = False
) -> Result:
    """`room` is how many characters the server says that this tool's results need."""
    texts, images, files = [], list[Block](), 0
    for block in (block.get("resource", block) for block in blocks):
        if not (data := block.get("data") or block.get("blob")):
            texts.append(block["text"] if "text" in block else _link(block))
        elif (files := files + 1) <= _MOST_FILES:
            texts.append(await _binary(session, data, block.get("mimeType", ""), images))
    if files > _MOST_FILES:
        texts.append(f"[{files - _MOST_FILES} more files were left out.]")
    text = "\n".join(texts).strip() or "(no content)"
    summary = "" if failed else counted(text.count("\n") + 1, "line")
    return Result(await _fitted(session, name, text, room), summary, failed, images)


async def as_mention(session: Session, subject: str, heading: str, blocks: list[Json]) -> Mention:
    result, store = await from_blocks(session, subject, blocks), session.history.blobs.store
    images = [await asyncio.to_thread(store, image) for image in result.attachments]
    return Mention(subject, f"{heading}\n{result.text}", result.summary, False, images)


def _link(block: Json) -> str:
    facts = (block.get(key) for key in ("uri", "name", "description"))
    return f"[Resource: {', '.join(filter(None, facts))}]"


async def _binary(session: Session, data: str, kind: str, images: list[Block]) -> str:
    def save() -> Path:
        return _save(session, base64.b64decode(data), mimetypes.guess_extension(kind) or ".bin")

    try:
        path = await asyncio.to_thread(save)
    except ValueError:
        return f"[Damaged {kind} data was left out.]"
    # One image that the API refuses would fail every later request.
    try:
        if kind.startswith("image/"):
            images += (await run_isolated("media", path, None, 0, returns=Result)).attachments
    except ToolError:
        return f"[A damaged image, which cannot be shown, saved as {path}]"
    return f"[{kind or 'Binary data'}, saved as {path}]"


async def _fitted(session: Session, name: str, text: str, room: object) -> str:
    world = session.world
    usual = min(25_000, world.model.context_window // 4)
    longest = number(world.settings.env, "MAX_MCP_OUTPUT_TOKENS", usual) * BYTES_PER_TOKEN
    if isinstance(room, int):
        longest = max(longest, min(room, _LONGEST_ASKED_FOR))
    if len(text) > longest:
        path = await asyncio.to_thread(_save, session, session.mask(text).encode(), ".txt")
        where = f"All {len(text):,} characters are in {path}. Search it, or read it in parts."
        return f"{harmless(text[: min(_PREVIEW, longest)])}\n…\n[Cut here. {where}]"
    if (tokens := len(text) // BYTES_PER_TOKEN) > _TOKENS_TO_WARN:
        session.notice("warning", f"{name} gave about {tokens:,} tokens, which fill the context.")
    return harmless(text)


def _save(session: Session, data: bytes, suffix: str) -> Path:
    path = make_private_folder(session.history.folder / "mcp") / f"{os.urandom(6).hex()}{suffix}"
    replace_file(path, data)
    return path
