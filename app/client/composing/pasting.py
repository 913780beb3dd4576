"""What a paste becomes: text, a placeholder, or images."""

import re
import shlex
from pathlib import Path
from typing import TYPE_CHECKING

from roost.app.client.composing.attachments import MARK, is_long
from roost.app.config.errors import RoostError
from roost.app.config.files import MIB
from roost.app.config.units import size_label
from roost.keymaps.actions import key_for

if TYPE_CHECKING:
    from roost.app.client.composing.composer import Composer

_LARGEST_IMAGE = 50 * MIB
_IMAGE_NAME = re.compile(r"\.(?:png|jpe?g|gif|webp)\Z", re.IGNORECASE)
_LONGEST_DROP = 8_000


def paste(composer: "Composer", text: str) -> None:
    # Terminals send a pasted line break as a carriage return.
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if composer.search:
        composer.insert(" ".join(text[:200].split()))
        return
    try:
        text = _folded(composer, text)
    except (OSError, RoostError) as error:
        composer.view.flash(f"Pasted as plain text. {error}")
    composer.insert(text)


def _folded(composer: "Composer", text: str) -> str:
    draft, attachments = composer.draft, composer.attachments
    if not draft.is_shell and (images := _dropped_images(text, composer.launch.paths.home)):
        return " ".join(attachments.add_image(p.read_bytes(), p.suffix.lower()) for p in images)
    if not (is_long(text) or MARK.search(text)):
        return text
    sign = "!" if text.startswith("!") and not draft.text else ""
    mark = attachments.add_text(text.removeprefix(sign))
    if key := key_for("chat:complete"):
        composer.view.flash(f"{key} beside a paste opens it for editing.")
    return sign + mark


def _dropped_images(text: str, home: Path) -> list[Path]:
    """The files, if the text is only paths of images, however the terminal quoted them."""
    text = text.strip()
    if len(text) > _LONGEST_DROP or not _IMAGE_NAME.search(text.rstrip("'\"")):
        return []
    try:
        words = shlex.split(text)
    except ValueError:
        words = []
    for names in (text.split("\n"), words):
        paths = [_path_of(name, home) for name in names]
        if paths and all(_is_image(path) for path in paths):
            return paths
    return []


def _path_of(name: str, home: Path) -> Path:
    if name.startswith("file://"):
        from urllib.parse import unquote

        return Path(unquote(name.removeprefix("file://")))
    return home / name[2:] if name.startswith("~/") else Path(name)


def _is_image(path: Path) -> bool:
    if not (path.is_absolute() and _IMAGE_NAME.search(path.name) and path.is_file()):
        return False
    if path.stat().st_size > _LARGEST_IMAGE:
        raise RoostError(
            f"{path.name} is over the limit of {size_label(_LARGEST_IMAGE)} for images."
        )
    return True
