"""What the tour's model says and does."""

from typing import Any, NamedTuple

MODEL = "scripted-tour"


class Step(NamedTuple):
    text: str
    tool: str = ""
    arguments: dict[str, Any] = {}  # noqa: RUF012
    seconds_per_word: float = 0.04


class Scene(NamedTuple):
    name: str
    prompt: str
    steps: tuple[Step, ...]
    model: str = MODEL


def _read(text: str, path: str) -> Step:
    return Step(text, "Read", {"file_path": path})


def _edit(text: str, path: str, old: str, new: str) -> Step:
    return Step(text, "Edit", {"file_path": path, "old_string": old, "new_string": new})


def _write(text: str, path: str, content: str) -> Step:
    return Step(text, "Write", {"file_path": path, "content": content})


def _run(text: str, command: str, description: str) -> Step:
    return Step(text, "Bash", {"command": command, "description": description})


def _isolate(name: str) -> Step:
    return Step("I'll work in a worktree of my own.", "EnterWorktree", {"name": name})


_WHICH_RELEASE = {
    "question": "Which release should the new httpx go in?",
    "header": "Release",
    "multiSelect": False,
    "options": [
        {"label": "The next one", "description": "it fixes a timeout"},
        {"label": "The one after", "description": "more time to test"},
    ],
}
_EXPORT = """import csv
import sys

from orders import ORDERS

writer = csv.DictWriter(sys.stdout, ["id", "customer", "cents"])
writer.writeheader()
writer.writerows(ORDERS)
"""
_SLOW_REPLY = """Working through the export format before I write it.

This reply is slow on purpose, so that you have a session at work to practise on. Leave it, look at
the others and come back: it will not have missed a word.

1. **Columns.** `id`, `customer` and `cents`, in that order, under a header row.
2. **Money:** whole cents, because a spreadsheet would round a decimal its own way.
3. **Quoting:** left to the `csv` module, which handles commas and line breaks in a field.
4. **Output:** standard output, so that it can be piped or redirected.
5. **Encoding:** UTF-8, with no byte order mark.

Each session edits in its own git worktree, so none of this touches the main checkout, or the other
sessions' work. If you stop and delete this one, its files are saved first and one key restores it.
"""

SCENES = (
    Scene(
        "docs-typos",
        "fix the typos in the README",
        (
            _isolate("docs-typos"),
            _read("Reading the README.", "README.md"),
            _edit("There is one typo.", "README.md", "Custmers", "Customers"),
            Step("Fixed one typo in the README. Nothing else was misspelt."),
        ),
    ),
    Scene(
        "csv-export",
        "add a CSV export of the orders",
        (
            _isolate("csv-export"),
            _read("Looking at how orders are stored.", "orders.py"),
            _write(_SLOW_REPLY, "export.py", _EXPORT)._replace(seconds_per_word=0.8),
            Step("Added `export.py`, which prints the orders as CSV."),
        ),
    ),
    Scene(
        "bump-deps",
        "bump httpx to the next version",
        (
            _isolate("bump-deps"),
            _read("Looking at the pin.", "requirements.txt"),
            _edit("It is one version behind.", "requirements.txt", "0.27.0", "0.28.1"),
            Step("One thing to settle.", "AskUserQuestion", {"questions": [_WHICH_RELEASE]}),
            Step("Pinned httpx 0.28.1, and noted your answer."),
        ),
    ),
    Scene(
        "flaky-login",
        "the login test fails one run in ten",
        (
            _isolate("flaky-login"),
            _read("I'll look at how a session expires.", "auth.py"),
            _edit(
                "A session is still valid at its expiry second, so the test fails whenever it "
                "lands on that second.",
                "auth.py",
                "now <= self.expiry",
                "now < self.expiry",
            ),
            _run("Checking the fix.", "sh check.sh", "Run the login check"),
            Step(
                "Fixed the flaky login: a session now ends **at** its expiry second.\n\n"
                "- `auth.py` compares with `<` in place of `<=`\n- `check.sh` passes"
            ),
        ),
    ),
)
_TOTAL = "add up what the orders are worth"
_LOOP = """from orders import ORDERS

total = 0
for order in ORDERS:
    total += order["cents"] / 100
print(total)
"""
_SUM = """from orders import ORDERS

dollars, cents = divmod(sum(order["cents"] for order in ORDERS), 100)
print(f"${dollars}.{cents:02}")
"""
ATTEMPTS = tuple(
    Scene("total", _TOTAL, (_write("One short script.", "total.py", code), Step(report)), model)
    for model, code, report in (
        ("scripted-quick", _LOOP, "Added `total.py`, which adds up floats."),
        ("scripted-careful", _SUM, "Added `total.py`, which counts in whole cents."),
    )
)
ANYTHING_ELSE = Step(
    "The tour's model follows a script, so it cannot take on new work. Everything else here is "
    "real. With an API key or a local model, `roost` would get on with it."
)
# The lessons that follow a new task restore, review and land its work, so it must have some.
OWN_TASK = (
    _isolate("your-task"),
    _write("Noting it down.", "TODO.md", "# To do\n\n- The task that you typed in the tour\n"),
    ANYTHING_ELSE,
)
REFUSED = Step("That step was refused or failed, so I have stopped there.")
NO_TITLE = Step("-", seconds_per_word=0)
"""For a title or a summary, which rows then do without."""
