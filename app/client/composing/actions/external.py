"""Keys that reach outside the terminal: the user's editor and the clipboard's image."""

import asyncio
import io
import os
from pathlib import Path

from roost.app.client.composing.attachments import Written
from roost.app.client.composing.composer import Composer, action
from roost.app.config.errors import RoostError
from roost.app.config.files import make_private_folder, replace_file

_RULE = "# ── Write below this line. Everything down to here is removed. ──\n"
_MOST_REPLY_LINES = 50


@action("chat:externalEditor")
def edit_elsewhere(composer: Composer) -> None:
    composer.view.run(_edit(composer))


async def _edit(composer: Composer) -> None:
    launch, text = composer.launch, composer.attachments.expanded(composer.draft.text)
    reply = composer.last_reply() if composer.settings.external_editor_context else ""
    quoted = "".join(f"# {line}\n" for line in reply.splitlines()[-_MOST_REPLY_LINES:])
    given = (quoted + (_RULE if quoted else "") + text).encode()
    path = make_private_folder(launch.paths.drafts) / f"prompt-{os.urandom(4).hex()}.md"
    replace_file(path, given)
    try:
        await composer.front_end.edit_file(path)
    except RoostError as error:
        saved = ""
        if path.exists() and path.read_bytes() != given:
            # The terminal may have closed, and then nobody is there to read of a file.
            composer.history.add(Written(_read(path, quoted, text)))
            saved = ", and what the editor saved is in the history"
        path.unlink(missing_ok=True)
        raise RoostError(f"{error} Your draft is as it was{saved}.") from None
    composer.replace_all(_read(path, quoted, text))
    path.unlink()


def _read(path: Path, quoted: str, original: str) -> str:
    edited = path.read_text("utf-8-sig", "replace")
    if quoted:
        edited = edited.partition(_RULE)[2] if _RULE in edited else edited.removeprefix(quoted)
    # Editors end the last line, asked or not.
    return edited if original.endswith("\n") else edited.removesuffix("\n")


@action("chat:imagePaste")
def paste_image(composer: Composer) -> None:
    async def fetch() -> None:
        found = await asyncio.to_thread(_clipboard_image)
        if isinstance(found, str):
            composer.paste(found)
        else:
            composer.insert(composer.attachments.add_image(found, ".png"))

    composer.view.run(fetch())


def _clipboard_image() -> bytes | str:
    """A PNG, or the paths of copied files."""
    from PIL import ImageGrab

    try:
        found = ImageGrab.grabclipboard()
    except NotImplementedError:
        raise RoostError("Pasting an image needs wl-paste or xclip, and a display.") from None
    if not found:
        raise RoostError("There is no image on the clipboard.")
    if isinstance(found, list):
        return "\n".join(found)
    found.save(data := io.BytesIO(), "PNG")
    return data.getvalue()
