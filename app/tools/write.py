from roost.app.protocol.records import Seen
from roost.app.tools.change import FileChange, Plan
from roost.app.tools.errors import ToolError
from roost.app.tools.textfile import TextFile


class Write(FileChange, frozen=True):
    """Create a file, with any missing folders, or replace all of an existing one.

    To replace a file you must have read all of its current content. Prefer Edit for changes to
    an existing file: it keeps line endings, while Write stores exactly what you give.
    """

    content: str

    def response(self, file: TextFile) -> dict[str, object]:
        return {"type": "update" if file.stamp else "create", "content": self.content}

    def plan(self, file: TextFile, seen: Seen | None, may_skip_reading: bool) -> Plan:
        if file.stamp is None:
            return Plan(self.content, f"Created {self.file_path}.", known_whole=True)
        if seen and seen.stamp != file.stamp:
            raise ToolError(f"{self.file_path} has changed since you read it. Read it again.")
        if not (seen and seen.whole):
            raise ToolError(
                f"{self.file_path} exists. Read all of it before replacing it, or use Edit."
            )
        report = f"Replaced {self.file_path}."
        if "\r\n" in file.text and "\r\n" not in self.content:
            report += (
                " Its line endings were CRLF and are now LF; restore them unless you meant that."
            )
        return Plan(self.content, report, known_whole=True)
