import json

from tests.kit.script import call


def code(cell_id, source):
    output = {"name": "stdout", "output_type": "stream", "text": ["é\n"]}
    return {
        "cell_type": "code",
        "execution_count": 3,
        "id": cell_id,
        "metadata": {"tags": ["keep"]},
        "outputs": [output],
        "source": [source],
    }


def saved(*cells):
    notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def edit(**arguments):
    return call("NotebookEdit", **{"notebook_path": "a.ipynb", "new_source": "", **arguments})


def test_cells_are_replaced_inserted_and_deleted_and_the_rest_stays_as_it_was(roost, repo):
    repo.write("a.ipynb", saved(code("cell-2", "a"), code("b", "b"), code("c", "c")))
    unread, _, *edits, untyped, missing = roost.perform(
        edit(cell_id="b"),
        call("Read", file_path="a.ipynb"),
        edit(cell_id="cell-2", new_source="x = 1\ny = 2"),
        edit(cell_id="cell-1", edit_mode="delete"),
        edit(edit_mode="insert", cell_type="markdown", new_source="# Title"),
        edit(edit_mode="insert"),
        edit(cell_id="nope"),
    )

    assert "Read a.ipynb" in unread["content"] and not any("is_error" in e for e in edits)
    assert "cell_type" in untyped["content"] and "cell-2, c." in missing["content"]
    title = json.loads(repo.read("a.ipynb"))["cells"][0]
    assert title == {
        "cell_type": "markdown",
        "id": title["id"],
        "metadata": {},
        "source": ["# Title"],
    }
    replaced = code("cell-2", "") | {"execution_count": None, "outputs": []}
    replaced["source"] = ["x = 1\n", "y = 2"]
    assert repo.read("a.ipynb") == saved(title, replaced, code("c", "c"))


def test_a_large_notebook_gets_the_whole_of_an_error(roost, repo):
    cells = [code(f"{number:036}", "x") for number in range(40)]
    cells[0]["metadata"] = {"widgets": "x" * 2_000_000}
    repo.write("a.ipynb", saved(*cells))
    _, missing = roost.perform(call("Read", file_path="a.ipynb"), edit(cell_id="nope"))
    assert missing["content"].startswith("There is no cell 'nope'.")
    assert all(cell["id"] in missing["content"] for cell in cells)
