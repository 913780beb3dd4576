"""How each kind of transcript entry is read."""

from roost.app.client.transcript import USERS_SHELL, Call, Entry, Note, Reply, Said
from roost.app.line.speech import (
    diff_lines,
    exact,
    labelled,
    markdown_lines,
    output_lines,
    phrase,
    prose_lines,
    worded,
)
from roost.app.protocol.dialogs import Diff
from roost.app.protocol.text import counted
from roost.keymaps.actions import key_for

REPLY_LABELS = {"text": "roost", "thinking": "thinking"}
_TOOLS = {USERS_SHELL: "Shell", "@": "Attach"}
_FAILURE_LINES, _USERS_LINES, _DIFF_LINES = 8, 30, 60


def entry_lines(entry: Entry) -> list[str]:
    """In full."""
    match entry:
        case Said():
            return labelled("you", prose_lines(entry.text.split("\n")))
        case Reply():
            return labelled(REPLY_LABELS[entry.kind], markdown_lines(entry.text))
        case Call():
            steps = entry.delegation.steps if entry.delegation else []
            return [call_line(entry), *map(phrase, steps), *result_lines(entry, in_full=True)]
        case Note():
            return note_lines(entry.level, entry.text)


def note_lines(level: str, text: str) -> list[str]:
    lines = [line for line in map(worded, text.split("\n")) if line.strip()]
    return lines if level == "info" else labelled(level, lines)


def call_line(call: Call) -> str:
    return f"tool: {_name(call)} {exact(call.subject.strip())}".rstrip()


def result_lines(call: Call, *, in_full: bool = False) -> list[str]:
    """Edits, failures and the user's own commands are read out. Other calls get a few words."""
    if not (ended := call.ended):
        return output_lines(call.output) if in_full else []
    if ended.diff:
        lines = labelled("tool", list(diff_lines(ended.diff)))
        hidden = 0 if in_full else max(len(lines) - _DIFF_LINES, 0)
        return lines[: len(lines) - hidden] + _left_out(hidden, "more line")
    has_failed = ended.outcome != "done"
    outcome = "not run" if ended.outcome == "unjudged" else ended.outcome
    summary = "" if ended.summary == outcome else ended.summary
    verdict = (
        f"{'tool error' if has_failed else 'tool'}: {phrase(f'{_name(call)} {outcome}', summary)}"
    )
    is_users = call.tool == USERS_SHELL
    if not (in_full or is_users or ended.outcome in ("failed", "unknown")):
        return [verdict]
    lines = [line for line in output_lines(ended.text) if line.lower() != ended.summary]
    hidden = 0 if in_full else max(len(lines) - (_USERS_LINES if is_users else _FAILURE_LINES), 0)
    return [verdict, *_left_out(hidden, "earlier line"), *lines[hidden:]]


def edit_line(diff: Diff) -> str:
    return f"tool: {next(diff_lines(diff))}"


def _name(call: Call) -> str:
    return _TOOLS.get(call.tool, call.tool)


def _left_out(count: int, noun: str) -> list[str]:
    return [f"{counted(count, noun)}: {key_for('app:toggleTranscript')} has them."] if count else []
