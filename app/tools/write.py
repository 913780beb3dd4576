from roost.app.config.encoding import with_endings_of
from roost.app.protocol.records import Seen
from roost.app.tools.change import FileChange
from roost.app.tools.drafting import Plan
from roost.app.tools.errors import ToolError
from roost.app.tools.textfile import TextFile


class Write(FileChange, frozen=True):
    """Create a file, with any missing folders, or replace all of an existing one.

    To replace a file you must have read all of its current content. Prefer Edit for changes to
    an existing file: it sends only the change. Both keep the file's line endings.
    """

    content: str

    def response(self, *, is_new: bool) -> dict[str, object]:
        return {"type": "create" if is_new else "update", "content": self.content}

    def plan(self, file: TextFile, seen: Seen | None, may_skip_reading: bool) -> Plan:
        if file.stamp is None:
            return Plan(self.content, f"Created {self.file_path}.", known_whole=True)
        if seen and seen.stamp != file.stamp:
            raise ToolError(f"{self.file_path} has changed since you read it. Read it again.")
        if not (seen and seen.whole):
            raise ToolError(
                f"{self.file_path} exists. Read all of it before replacing it, or use Edit."
            )
        # Read hides carriage returns, so their absence here is no wish to be rid of them.
        text, report = with_endings_of(file.text, self.content), f"Replaced {self.file_path}."
        if text != self.content:
            report += " It keeps its CRLF line endings; only a shell command changes those."
        return Plan(text, report, known_whole=True)
