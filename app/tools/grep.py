import asyncio
import shutil
from collections.abc import Callable
from itertools import filterfalse
from typing import Annotated, ClassVar

from msgspec import Meta, field

from roost.app.permissions.effects import Reads
from roost.app.protocol.text import counted
from roost.app.tools.base import Invocation, Tool
from roost.app.tools.errors import ToolError
from roost.app.tools.isolated.runner import run_isolated
from roost.app.tools.result import Result
from roost.app.tools.ripgrep import ripgrep
from roost.app.tools.search import Found, OutputMode, Search, pieces_of
from roost.app.tools.workspace import Workspace, display, locate

Count = Annotated[int, Meta(ge=0)]
_MOST_CHARACTERS = 30_000


class Grep(Tool, frozen=True):
    """Search file contents with a ripgrep regular expression.

    Git-ignored files are skipped unless path names one. output_mode gives the matching paths
    (default), the matching lines (content) or a count per file. -i ignores case. For content:
    -n numbers lines (default), -o keeps only the matched text, and -A, -B and -C add lines
    after, before and around. Page with head_limit (default 250; 0 for all) and offset.
    """

    read_only: ClassVar[bool] = True

    pattern: str
    path: Annotated[str, Meta(description="File or folder; default: the current one")] | None = None
    glob: Annotated[str, Meta(description="Only files like this: *.{ts,tsx}")] | None = None
    type: Annotated[str, Meta(description="Only this ripgrep file type: py, js, rust")] | None = (
        None
    )
    output_mode: OutputMode = "files_with_matches"
    ignore_case: bool = field(default=False, name="-i")
    line_numbers: bool = field(default=True, name="-n")
    only_matching: bool = field(default=False, name="-o")
    after: Count | None = field(default=None, name="-A")
    before: Count | None = field(default=None, name="-B")
    around: Count | None = field(default=None, name="-C")
    context: Count | None = None
    head_limit: Count = 250
    offset: Count = 0
    multiline: Annotated[bool, Meta(description="Let a match span lines")] = False

    def subject(self, workspace: Workspace) -> str:
        return f"{self.pattern} in {display(workspace, self.path)}" if self.path else self.pattern

    def effect(self, workspace: Workspace) -> Reads:
        return Reads.at(locate(workspace, self.path or "."))

    async def preview(self, workspace: Workspace) -> tuple[str, tuple[()]]:
        return f"Search for {self.subject(workspace)}?", ()

    async def run(self, call: Invocation) -> Result:
        workspace = call.workspace
        search, env = self._search(workspace), workspace.env
        if not (search.root.is_dir() or search.root.is_file()):
            raise ToolError(f"{search.root} is not a file or a directory.")
        if program := shutil.which("rg", path=env.get("PATH")):
            found = await ripgrep(program, search, env)
        else:
            found = await run_isolated("scan", search, returns=Found)
        is_hidden = workspace.hides(search.root)
        return await asyncio.to_thread(self._page, found, f"{workspace.directory}/", is_hidden)

    def _search(self, workspace: Workspace) -> Search:
        if "\0" in f"{self.pattern}{self.glob}{self.type}":
            raise ToolError("The input holds a null byte. Remove it.")
        is_content = self.output_mode == "content"
        around = self.around or self.context or 0
        return Search(
            self.pattern,
            self.effect(workspace).target,
            self.output_mode,
            tuple((self.glob or "").split()),
            self.type,
            self.ignore_case,
            line_numbers=is_content and self.line_numbers,
            only_matching=is_content and self.only_matching,
            multiline=self.multiline,
            before=(self.before or around) if is_content else 0,
            after=(self.after or around) if is_content else 0,
        )

    def _page(self, found: Found, directory: str, is_hidden: Callable[[str], bool]) -> Result:
        entries = _entries(found.output, self.output_mode, is_hidden)
        if not entries and not found.is_cut_short:
            return Result("No matches.", "no matches", response=self._response([], []))
        shown, room = [], _MOST_CHARACTERS
        end = self.offset + self.head_limit if self.head_limit else None
        for entry in entries[self.offset : end]:
            shown.append(entry.removeprefix(directory).replace("\0", ":", 1))
            if (room := room - len(shown[-1])) < 0:
                break
        summary = counted(len(entries), "line" if self.output_mode == "content" else "file")
        notes = []
        if not shown:
            notes.append(f"No entries at this offset; there are {len(entries):,} in all.")
        elif (following := self.offset + len(shown)) < len(entries):
            notes.append(f"{len(entries) - following:,} more. Continue with offset {following}.")
        if self.output_mode == "count":
            total = sum(int(entry.rpartition("\0")[2]) for entry in entries if "\0" in entry)
            summary = f"{counted(total, 'match', 'matches')} in {summary}"
            notes.append(f"Total: {summary}.")
        if found.is_cut_short:
            notes.append("The search stopped early because there were too many results.")
        text = "\n\n".join(filter(None, ["\n".join(shown), " ".join(notes)]))
        return Result(text, summary, response=self._response(entries, shown))

    def _response(self, entries: list[str], shown: list[str]) -> dict[str, object]:
        page = entries[self.offset : self.offset + len(shown)]
        lists_files = self.output_mode == "files_with_matches"
        files = [*{e.partition("\0")[0]: None for e in page if lists_files or "\0" in e}]
        return {
            "mode": self.output_mode,
            "filenames": files,
            "numFiles": len(files),
            "content": "\n".join(shown),
            "numMatches": len(entries),
        }


def _entries(output: bytes, mode: OutputMode, is_hidden: Callable[[str], bool]) -> list[str]:
    """In order of path: ripgrep's own order changes between runs, which would break paging."""
    pieces = (piece[:-1].decode(errors="replace") for piece in pieces_of(output, mode))
    if mode == "files_with_matches":
        return sorted(filterfalse(is_hidden, pieces))
    by_file: dict[str, list[str]] = {}
    path, has_gap, has_gaps = "", False, False
    for line in (piece.removesuffix("\r") for piece in pieces):
        if line == "--":
            has_gap = has_gaps = True
            continue
        path = line.partition("\0")[0]
        lines = by_file.setdefault(path, [])
        lines += (["--"] if has_gap and lines else []) + [line]
        has_gap = False
    paths = sorted(filterfalse(is_hidden, by_file))
    entries = [line for path in paths for line in (["--"] if has_gaps else []) + by_file[path]]
    return entries[has_gaps:]
