import re

from roost.app.config.secrets import MASK
from roost.app.protocol.records import Seen
from roost.app.protocol.text import counted
from roost.app.tools.change import FileChange
from roost.app.tools.drafting import Plan
from roost.app.tools.errors import ToolError
from roost.app.tools.textfile import TextFile


class Edit(FileChange, frozen=True):
    """Replace exact text in a file that you have read.

    old_string must match to the character, indentation included, and without the line numbers
    that Read adds. It must occur exactly once: include enough surrounding lines to make it
    unique, or set replace_all to change every occurrence.
    """

    old_string: str
    new_string: str
    replace_all: bool = False

    def response(self, *, is_new: bool) -> dict[str, object]:
        return {
            "oldString": self.old_string,
            "newString": self.new_string,
            "replaceAll": self.replace_all,
            "userModified": False,
        }

    def plan(self, file: TextFile, seen: Seen | None, may_skip_reading: bool) -> Plan:
        name = self.file_path
        if self.old_string == self.new_string:
            raise ToolError("old_string and new_string are the same, so nothing would change.")
        if not self.old_string:
            if file.text:
                raise ToolError(
                    f"old_string is empty, but {name} is not. Quote the text to replace."
                )
            return Plan(self.new_string, f"Created {name}.", known_whole=True)
        if file.stamp is None:
            raise ToolError(f"{name} does not exist. Create it with Write.")
        if not (seen and seen.editable) and not may_skip_reading:
            raise ToolError(f"Read {name} before editing it.")
        is_stale = seen is not None and seen.stamp != file.stamp
        text, count = self._replace(file.text)
        is_clear = count == 1 or (count > 1 and self.replace_all)
        if is_stale and not (is_clear and may_skip_reading):
            raise ToolError(f"{name} has changed since you read it. Read it again.")
        if count == 0 and MASK in self.old_string:
            raise ToolError(f"{MASK} stands for a real key in {name}. Quote only text around it.")
        if count == 0:
            raise ToolError(
                f"old_string is not in {name}. Read the file and copy the text exactly."
            )
        if not is_clear:
            raise ToolError(
                f"old_string occurs {count} times in {name}. Add surrounding lines to make it "
                "unique, or set replace_all."
            )
        report = f"Edited {name}: {counted(count, 'replacement')}."
        if is_stale:
            report += (
                " The file has other changes since you read it; read it before relying on the rest."
            )
        return Plan(text, report, known_whole=bool(seen and seen.whole and not is_stale))

    def _replace(self, text: str) -> tuple[str, int]:
        """Read hides carriage returns, so a newline matches either ending and takes the file's."""
        if "\r\n" not in text:
            around = text.split(self.old_string)
            return self.new_string.join(around), len(around) - 1
        old_lines, new_lines = (re.split(r"\r?\n", s) for s in (self.old_string, self.new_string))

        def replacement(match: re.Match[str]) -> str:
            end = text.find("\n", match.start())
            ending = "\n" if end >= 0 and text[end - 1 : end] != "\r" else "\r\n"
            return ending.join(new_lines)

        return re.subn(r"\r?\n".join(map(re.escape, old_lines)), replacement, text)
