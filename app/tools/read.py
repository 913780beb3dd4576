import asyncio
import dataclasses
import io
from typing import Annotated, BinaryIO, ClassVar

from msgspec import Meta
from msgspec.structs import replace

from roost.app.config.encoding import BOM, encoding_of, is_binary
from roost.app.config.env import number
from roost.app.config.units import size_label
from roost.app.permissions.effects import Reads
from roost.app.protocol.records import Seen
from roost.app.protocol.text import counted
from roost.app.tools.base import Invocation, Tool
from roost.app.tools.errors import ToolError
from roost.app.tools.isolated.runner import run_isolated
from roost.app.tools.result import Result
from roost.app.tools.textfile import is_media, open_regular
from roost.app.tools.workspace import Workspace, display, locate

_CHARACTERS_PER_TOKEN = 4
_SKIP_CHUNK = 1 << 18
_KIND_OF_SUFFIX = {".pdf": "pdf", ".ipynb": "notebook"}


class Read(Tool, frozen=True):
    """Read a file: text, an image, a PDF or a Jupyter notebook.

    Text comes with line numbers, which are not part of the file. A long file gives its first
    page, marked PARTIAL view; use offset and limit for the rest, or Grep to find the place.
    """

    read_only: ClassVar[bool] = True

    file_path: str
    offset: Annotated[int, Meta(ge=0, description="First line, counting from 1")] | None = None
    limit: Annotated[int, Meta(ge=1, description="Number of lines")] | None = None
    pages: (
        Annotated[str, Meta(description='PDF pages such as "1-5"; 20 at most, and needed above 10')]
        | None
    ) = None

    def subject(self, workspace: Workspace) -> str:
        return display(workspace, self.file_path)

    def effect(self, workspace: Workspace) -> Reads:
        return Reads.at(locate(workspace, self.file_path))

    async def run(self, call: Invocation) -> Result:
        workspace = call.workspace
        path = self.effect(workspace).target
        tokens = min(25_000, workspace.model.context_window // 4)
        tokens = number(workspace.env, "CLAUDE_CODE_FILE_READ_MAX_OUTPUT_TOKENS", tokens)
        budget, before = tokens * _CHARACTERS_PER_TOKEN, workspace.seen(path)

        def read_text() -> Result | None:
            file, stamp = open_regular(path)
            with file:
                start = file.read(8192)
                if is_media(path, start) and not (path.suffix == ".ipynb" and self.limit):
                    return None
                if is_binary(start):
                    raise ToolError(f"{path} is a binary file of {size_label(stamp[1])}, not text.")
                file.seek(0)
                known = (
                    before
                    if before and before.stamp == stamp
                    else Seen(str(path), stamp, editable=False)
                )
                return self._read_text(file, encoding_of(start), known, budget)

        result = await asyncio.to_thread(read_text) or await run_isolated(
            "media", path, self.pages, budget, returns=Result
        )
        kind = _KIND_OF_SUFFIX.get(path.suffix.lower(), "image" if result.attachments else "text")
        return dataclasses.replace(result, response=result.response or _response(kind, str(path)))

    def _read_text(self, file: BinaryIO, encoding: str, known: Seen, budget: int) -> Result:
        first, size = max(self.offset or 1, 1), known.stamp[1]
        view = (first, self.limit or 0)
        if known.view == view:
            return Result(
                "The file is unchanged since your last Read of these lines.",
                "unchanged",
                response=_response("file_unchanged", known.path),
            )
        if size == 0 and not file.read(1):
            return Result(
                "The file is empty.", "empty", seen=replace(known, whole=True, editable=True)
            )
        file.seek(0)
        text = io.TextIOWrapper(file, encoding, errors="replace", newline="\n")
        skipped, buffered = _skip_lines(text, first - 1)
        lines, is_over_budget, is_last = _take_lines(
            io.StringIO(buffered, "\n"), text, self.limit, budget
        )
        if is_over_budget and (self.limit or not lines):
            what = (
                f"Lines {first} to {first + self.limit - 1} are"
                if lines and self.limit
                else f"Line {first} is"
            )
            raise ToolError(
                f"{what} over the limit of {budget:,} characters for one Read; the file is "
                f"{size_label(size)}. Ask for fewer lines, or use Grep or a shell command."
            )
        if not lines:
            return Result(
                f"The file has only {counted(skipped, 'line')}; offset {first} is past its end.",
                "past the end",
            )
        if first == 1:
            lines[0] = lines[0].removeprefix(BOM)
        last = first + len(lines) - 1
        numbered = "\n".join(f"{n}\t{line}" for n, line in enumerate(lines, first))
        if is_over_budget:
            numbered += (
                f"\n\nPARTIAL view: lines {first} to {last} of a file of {size_label(size)}. "
                f"Continue with offset {last + 1}."
            )
        if "\ufffd" in numbered:
            numbered += f"\n\nEach \ufffd may stand for bytes that are not valid {encoding}."
        joins_top = first <= known.lines_from_top + 1
        seen = replace(
            known,
            whole=known.whole or (joins_top and is_last),
            editable=known.editable or not is_over_budget,
            lines_from_top=max(known.lines_from_top, last if joins_top else 0),
            view=view,
        )
        summary = counted(last, "line") if first == 1 and is_last else f"lines {first}–{last}"
        shown = {"content": "\n".join(lines), "numLines": len(lines), "startLine": first}
        # A file is never read to its end just to count its lines.
        shown |= {"totalLines": last} if is_last else {}
        return Result(numbered, summary, seen=seen, response=_response("text", known.path, shown))


def _response(kind: str, path: str, shown: dict[str, object] | None = None) -> dict[str, object]:
    return {"type": kind, "file": {"filePath": path, **(shown or {})}}


def _skip_lines(text: io.TextIOWrapper, count: int) -> tuple[int, str]:
    """How many lines there were to skip, and the text read beyond them."""
    skipped, chunk, is_mid_line = 0, "", False
    while skipped < count and (chunk := text.read(_SKIP_CHUNK)):
        if skipped + (found := chunk.count("\n")) >= count:
            return count, chunk.split("\n", count - skipped)[-1]
        skipped, is_mid_line = skipped + found, not chunk.endswith("\n")
    return skipped + is_mid_line, ""


def _take_lines(
    buffered: io.StringIO, text: io.TextIOWrapper, limit: int | None, budget: int
) -> tuple[list[str], bool, bool]:
    """The lines that fit, whether the budget stopped them, and whether they end the file."""
    lines: list[str] = []
    while True:
        line = buffered.readline()
        if not line.endswith("\n"):
            line += text.readline(budget + 1)
        if not line or len(lines) == limit:
            return lines, False, not line
        if (budget := budget - len(line) - 6) < 0:
            return lines, True, False
        lines.append(line.removesuffix("\n").removesuffix("\r"))
