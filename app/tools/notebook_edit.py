import json
import os
import re
from typing import Annotated, Any, ClassVar, Literal

from msgspec import Meta

from roost.app.config.encoding import with_endings_of
from roost.app.protocol.records import Seen
from roost.app.tools.change import FileChange
from roost.app.tools.drafting import Plan
from roost.app.tools.errors import ToolError
from roost.app.tools.textfile import TextFile

Cell = dict[str, Any]
_FIRST_WITH_IDS = (4, 5)


class NotebookEdit(FileChange, frozen=True, rename={"file_path": "notebook_path"}):
    """Replace, insert or delete a cell of a Jupyter notebook.

    Read the notebook first: that shows each cell's id. Replacing code clears its outputs.
    """

    is_rare: ClassVar[bool] = True

    file_path: str
    new_source: str
    cell_id: Annotated[str, Meta(description="insert goes after it, or first without it")] = ""
    cell_type: (
        Annotated[Literal["code", "markdown"], Meta(description="Needed to insert")] | None
    ) = None
    edit_mode: Literal["replace", "insert", "delete"] = "replace"

    def plan(self, file: TextFile, seen: Seen | None, may_skip_reading: bool) -> Plan:
        if file.stamp is None:
            raise ToolError(f"{self.file_path} does not exist. Create it with Write.")
        if not seen or seen.stamp != file.stamp:
            raise ToolError(f"Read {self.file_path} as it is now before you edit it.")
        notebook = self._load(file.text)
        cells: list[Cell] = notebook["cells"]
        if self.edit_mode == "insert":
            index = self._find(cells) + 1 if self.cell_id else 0
            cells.insert(index, self._new_cell(notebook))
            report = f"Inserted cell {cells[index].get('id', f'cell-{index}')}."
        elif self.edit_mode == "delete":
            del cells[self._find(cells)]
            report = f"Deleted cell {self.cell_id}."
        else:
            index = self._find(cells)
            cells[index] = self._filled(cells[index])
            report = f"Replaced cell {self.cell_id}."
        return Plan(_in_the_style_of(file.text, notebook), report, seen.whole)

    def _load(self, text: str) -> dict[str, Any]:
        try:
            notebook = json.loads(text)
        except ValueError as error:
            raise ToolError(f"{self.file_path} is not a notebook: {error}.") from None
        cells = notebook.get("cells") if isinstance(notebook, dict) else None
        if not isinstance(cells, list) or not all(isinstance(cell, dict) for cell in cells):
            raise ToolError(f"{self.file_path} is not a notebook: it has no list of cells.")
        return dict(notebook)

    def _find(self, cells: list[Cell]) -> int:
        """A real id wins over `cell-N`, which stands for a position."""
        real = [cell.get("id") for cell in cells]
        for names in (real, [f"cell-{index}" for index in range(len(cells))]):
            if self.cell_id in names:
                return names.index(self.cell_id)
        known = ", ".join(str(name or f"cell-{index}") for index, name in enumerate(real[:50]))
        raise ToolError(f"There is no cell {self.cell_id!r}. The cells are: {known or 'none'}.")

    def _new_cell(self, notebook: dict[str, Any]) -> Cell:
        if not self.cell_type:
            raise ToolError("Give the cell_type of the cell to insert.")
        version = notebook.get("nbformat", 4), notebook.get("nbformat_minor", 0)
        identity = {"id": os.urandom(4).hex()} if version >= _FIRST_WITH_IDS else {}
        return dict(sorted(self._filled({**identity, "metadata": {}}).items()))

    def _filled(self, old: Cell) -> Cell:
        """Each type of cell has keys that the others may not."""
        kind = self.cell_type or old.get("cell_type", "code")
        cell = old | {"cell_type": kind, "source": self.new_source.splitlines(keepends=True)}
        if kind == "code":
            cell |= {"execution_count": None, "outputs": []}
        foreign = ("attachments",) if kind == "code" else ("execution_count", "outputs")
        return {key: value for key, value in cell.items() if key not in foreign}


def _in_the_style_of(original: str, notebook: dict[str, Any]) -> str:
    """With the same indentation and line ends, so that only the cell shows in a diff."""
    indented = re.match(r"\s*\{\r?\n([ \t]*)", original)
    escapes = original.isascii() and bool(re.search(r"\\u(?!00[01])", original))
    text = json.dumps(notebook, indent=indented and indented[1], ensure_ascii=escapes)
    return with_endings_of(original, text + ("\n" if original.endswith("\n") else ""))
