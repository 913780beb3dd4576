"""Long pastes and images, which a draft shows as placeholders.

In the draft each is one private-use character, so every key, vim's included, treats it as a unit.
"""

import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from roost.app.config.files import make_private_folder, replace_file
from roost.app.protocol.topics.prompt import IMAGE, image_reference

_FIRST_MARK = 0x10_8000
MARK = re.compile("[\U00108000-\U0010fffd]")
_LONGEST_INLINE = 800
_MOST_INLINE_LINES = 2


class Attachment(Struct, frozen=True, omit_defaults=True):
    file: str
    """Its name in the paste cache."""
    number: int
    line_breaks: int = 0

    @property
    def is_image(self) -> bool:
        return not self.file.endswith(".txt")

    @property
    def label(self) -> str:
        if self.is_image:
            return f"[Image #{self.number}]"
        lines = f" +{self.line_breaks} lines" if self.line_breaks else ""
        return f"[Pasted text #{self.number}{lines}]"


class Written(Struct, omit_defaults=True, gc=False):
    """A draft as it is stored: with labels in place of its marks."""

    prompt: str
    attachments: tuple[Attachment, ...] = ()


def is_long(text: str) -> bool:
    return len(text) > _LONGEST_INLINE or text.rstrip("\n").count("\n") >= _MOST_INLINE_LINES


class Attachments:
    def __init__(self, folder: Path, mask: Callable[[str], str] = str) -> None:
        self._folder = folder
        self._mask = mask
        self._by_mark: dict[str, Attachment] = {}
        self._stored: set[str] = set()

    def label(self, character: str) -> str | None:
        attachment = self._by_mark.get(character)
        return attachment.label if attachment else None

    def add_text(self, text: str) -> str:
        """Store a paste, and give the mark that stands for it."""
        file = self._store(self._mask(text).encode(errors="replace"), ".txt")
        return self._mark(Attachment(file, 0, text.count("\n")))

    def add_image(self, data: bytes, suffix: str) -> str:
        return self._mark(Attachment(self._store(data, suffix), 0))

    def pasted_text(self, mark: str) -> str | None:
        attachment = self._by_mark.get(mark)
        return self._content(attachment) if attachment and not attachment.is_image else None

    def shown(self, text: str) -> str:
        # This runs at every key, and a pattern would take ten times as long over a large draft.
        for mark, attachment in self._by_mark.items():
            text = text.replace(mark, attachment.label)
        return text

    def written(self, text: str) -> Written:
        return Written(self.shown(text), self._within(text))

    def restored(self, written: Written) -> str:
        marks = {each.label: self._mark(each) for each in written.attachments}
        labels = "|".join(map(re.escape, marks))
        # One pass, because a placeholder may have been given another's old number.
        return re.sub(labels, lambda m: marks[m[0]], written.prompt) if marks else written.prompt

    def expired(self, text: str) -> list[str]:
        """The labels of placeholders whose content is gone."""
        return [each.label for each in self._within(text) if not self._path(each).is_file()]

    def expanded(self, text: str) -> str:
        """The text to send. An expired placeholder leaves nothing."""

        def expand(mark: re.Match[str]) -> str:
            attachment = self._by_mark.get(mark[0])
            return (self._content(attachment) or "") if attachment else mark[0]

        return MARK.sub(expand, text)

    def collapsed(self, text: str) -> str:
        """The reverse of `expanded`, for the pastes and images that are still there unchanged."""
        for mark, attachment in reversed(self._by_mark.items()):
            if not attachment.is_image and (content := self._content(attachment)):
                text = text.replace(content, mark)

        def collapse(image: re.Match[str]) -> str:
            path = Path(image["path"])
            is_ours = path.parent == self._folder
            return self._mark(Attachment(path.name, int(image["number"]))) if is_ours else image[0]

        return IMAGE.sub(collapse, text)

    def remove_older_than(self, days: float) -> None:
        for path in self._folder.glob("*"):
            with suppress(OSError):
                if time.time() - path.stat().st_mtime > days * 86_400:
                    path.unlink()

    def adopt_from(self, other: "Attachments") -> None:
        """The files that were restored from there are now this one's to remove."""
        files = other._stored & {each.file for each in self._by_mark.values()}
        other._stored -= files
        self._stored |= files

    def remove_pastes(self, keeping: str) -> None:
        """Images stay, because a prompt that was sent refers to their files."""
        for mark, attachment in self._by_mark.items():
            if mark not in keeping and attachment.file in self._stored and not attachment.is_image:
                self._path(attachment).unlink(missing_ok=True)

    def _within(self, text: str) -> tuple[Attachment, ...]:
        return tuple(attachment for mark, attachment in self._by_mark.items() if mark in text)

    def _path(self, attachment: Attachment) -> Path:
        return self._folder / Path(attachment.file).name

    def _content(self, attachment: Attachment) -> str | None:
        path = self._path(attachment)
        if not path.is_file():
            return None
        if attachment.is_image:
            return image_reference(attachment.number, path)
        return path.read_bytes().decode(errors="replace")

    def _store(self, data: bytes, suffix: str) -> str:
        name = os.urandom(8).hex() + suffix
        replace_file(make_private_folder(self._folder) / name, data)
        self._stored.add(name)
        return name

    def _mark(self, attachment: Attachment) -> str:
        for mark, known in self._by_mark.items():
            if known.file == attachment.file:
                return mark
        taken = {known.number for known in self._by_mark.values()}
        if not attachment.number or attachment.number in taken:
            attachment = replace(attachment, number=max(taken, default=0) + 1)
        mark = chr(_FIRST_MARK + len(self._by_mark))
        self._by_mark[mark] = attachment
        return mark
