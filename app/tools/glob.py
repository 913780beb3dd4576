import re
from itertools import takewhile
from pathlib import Path, PurePath
from typing import Annotated, ClassVar

from msgspec import Meta

from roost.app.permissions.effects import Reads
from roost.app.protocol.text import counted, readable_name
from roost.app.tools.base import Invocation, Tool
from roost.app.tools.errors import ToolError
from roost.app.tools.isolated.runner import run_isolated
from roost.app.tools.result import Result
from roost.app.tools.workspace import Workspace, display, locate

_MOST_FILES = 100


class Glob(Tool, frozen=True):
    """Find files by name, with patterns such as `**/*.py` or `src/*.{ts,tsx}`.

    Gives up to 100 paths, newest first, hidden and git-ignored ones included.
    """

    read_only: ClassVar[bool] = True

    pattern: str
    path: Annotated[str, Meta(description="Folder to search; default: the current one")] | None = (
        None
    )

    def subject(self, workspace: Workspace) -> str:
        return f"{self.pattern} in {display(workspace, self.path)}" if self.path else self.pattern

    def effect(self, workspace: Workspace) -> Reads:
        return Reads.at(self._split(workspace)[0])

    async def run(self, call: Invocation) -> Result:
        workspace = call.workspace
        root, pattern = self._split(workspace)
        if not root.is_dir():
            raise ToolError(f"{root} is not a directory.")
        found, total = await run_isolated(
            "find", root.resolve(), pattern, _MOST_FILES, returns=tuple
        )
        is_hidden = workspace.hides(root)
        total -= sum(map(is_hidden, found))
        found = [path for path in found if not is_hidden(path)]
        names = (path.removeprefix(f"{workspace.directory}/") for path in found)
        text = readable_name("\n".join(names)) or "No files match."
        if total > len(found):
            text += f"\n\nTruncated to the newest {len(found)} of {total:,}. Narrow the pattern."
        response = {"filenames": found, "numFiles": len(found), "truncated": total > len(found)}
        return Result(text, counted(total, "file"), response=response)

    def _split(self, workspace: Workspace) -> tuple[Path, str]:
        """The folder that the pattern's literal start names, and the rest of the pattern."""
        if not (parts := PurePath(self.pattern).parts) or "\0" in self.pattern:
            raise ToolError("The pattern is empty or holds a null byte.")
        literal = list(takewhile(lambda part: not re.search(r"[*?\[{\\]", part), parts[:-1]))
        root = workspace.paths.expand(str(PurePath(*literal)), locate(workspace, self.path or "."))
        return root, "/".join(parts[len(literal) :])
