"""Random keys go to Roost's vim and to Vim itself, which must end up in the same place."""

import json
import random
import subprocess
from copy import deepcopy

from roost.keymaps.buffer import Buffer, after, line_end
from roost.keymaps.vim.lines import is_empty_line
from roost.keymaps.vim.machine import Vim
from tests.kit import needs

SEQUENCES = 4_000
ESC, REDO = "\x1b", "\x12"
WORDS = [
    *("foo", "bar_2", "a", "Zed", "x.y", "--", "a,b", "e\u0301te\u0301", "naïve"),
    *("日本語", "ひらがな", "漢字かな", "한글", "。", "😀", "🚀🎉", "ok👍"),
    *("(a b)", "f(x, (y))", "[i]", "{ k }", "()", '"q r"', "'s'", '""'),
]
BLOCKS = ["{\n  body\n}", "(one\ntwo)", "[\n\n]"]
MOTIONS = [*"hjkl wbeWBE0^$G;,+-", "gg", *(key + to for key in "fFtT" for to in "a (語😀")]
OBJECTS = [key + what for key in "ia" for what in "wW\"'([{)b"]
EDITS = [*"xXsSDCYpPJ~.", "rz", "r語", "dd", "cc", "yy", ">>", "<<", "guu", "gUU", *"iaIAoO"]
ON_SELECTION = [*"dxycspP~uU><JDY", "rz"]
TYPED = ["", "new", "新 x", "a\nb", "😀"]
# One Vim runs every sequence, so each begins by overwriting the registers, `;` and `.`.
RESET = [f"ir{ESC}", '"ayl', "yl", "f§", '"_x']
SCRIPT = r"""
set encoding=utf-8 shiftwidth=2 expandtab nojoinspaces
let results = []
for [text, commands] in json_decode(join(readfile('cases.json')))
  call setline(1, split(text, "\n", 1))
  silent! execute (count(text, "\n") + 2) . ',$d _'
  normal! gg0
  let states = []
  for keys in commands
    " Setting this ends an undo step, as waiting for a key would.
    let &undolevels = &undolevels
    try | execute 'normal! ' . keys | catch | endtry
    call add(states, [join(getline(1, '$'), "\n"), line2byte('.') + col('.') - 2])
  endfor
  execute "normal! \<Esc>"
  call add(results, states)
endfor
call writefile([json_encode(results)], 'results.json')
quit!
"""


class Typist:
    def __init__(self, text):
        self.buffer = Buffer(text)
        self.vim = Vim(self.buffer)
        self.vim.escape()

    def press(self, keys):
        for key in keys:
            if key == ESC:
                self.vim.escape()
            elif key == REDO:
                self.buffer.redo()
            elif self.vim.mode == "INSERT":
                self.buffer.checkpoint()
                self.buffer.splice(self.buffer.cursor, self.buffer.cursor, key)
            else:
                self.vim.press(key)
            self.vim.settle()
        return self

    @property
    def state(self):
        return [self.buffer.text, len(self.buffer.text[: self.buffer.cursor].encode())]


def some_text(pick):
    def line():
        gaps = pick.choices([" ", " ", " ", "  ", ""], k=pick.randint(1, 5))
        return pick.choice(["", "", "  "]) + "".join(pick.choice(WORDS) + gap for gap in gaps)

    kinds = [line, line, line, lambda: line().rstrip(), lambda: "", lambda: pick.choice(BLOCKS)]
    return "\n".join([line(), *(pick.choice(kinds)() for _ in range(pick.randint(0, 4)))])


def some_command(pick, typist):
    def counted(keys):
        return keys if keys == "0" else pick.choice(["", "", "", "2", "3"]) + keys

    register = pick.choice([*[""] * 12, '"a', '"A', '"0', '"_'])
    if typist.vim.mode != "NORMAL":
        choices = [counted(pick.choice(MOTIONS))] * 3 + [pick.choice(ON_SELECTION)] * 3
        return pick.choice([*choices, pick.choice(OBJECTS), pick.choice("ovV" + ESC)])
    operator = pick.choice([*"dddccyy<>", "gU", "g~"])
    target = pick.choice([counted(pick.choice(MOTIONS)), pick.choice(OBJECTS)])
    edit = counted(pick.choice(EDITS))
    if register and (
        (edit[-1] in "xDY" and register != '"0') or (edit[-1] in "pP" and register != '"_')
    ):
        edit = register + edit
    return pick.choice([counted(pick.choice(MOTIONS)), operator + target, edit, pick.choice("vV")])


def differs_on_purpose(typist, keys):
    """The cases that the manual lists."""
    text, at = typist.buffer.text, typist.buffer.cursor
    if keys[-2:] in OBJECTS and typist.vim.mode != "NORMAL":
        is_fresh = typist.vim.selection == (at, after(text, at)) and typist.vim.mode == "VISUAL"
        if not is_fresh or any(empty in text for empty in ("()", '""', "[\n\n]")):
            return True
    if keys[-2:] in ("iw", "aw", "iW", "aW"):
        return not text[at : line_end(text, at)].strip()
    if keys.startswith(("g~", "gU")):
        return deepcopy(typist).press(keys).buffer.text == text
    if keys in "pP" and typist.vim.mode != "NORMAL":
        return is_empty_line(text, at)
    return keys.endswith(("J", ".")) and deepcopy(typist).press(keys).buffer.text == text


def some_sequence(seed):
    pick = random.Random(seed)
    text = some_text(pick)
    typist, commands, states = Typist(text), [], []

    def do(keys):
        before = typist.buffer.text
        if typist.press(keys).vim.mode == "INSERT":
            typist.press(typed := pick.choice(TYPED) + ESC)
            keys += typed
        commands.append(keys)
        states.append(typist.state)
        return typist.buffer.text != before

    for keys in RESET:
        do(keys)
    for _ in range(2):
        do(f"{pick.randint(1, 12)} ")
    for _ in range(6):
        keys = some_command(pick, typist)
        is_visual = typist.vim.mode != "NORMAL"
        if differs_on_purpose(typist, keys):
            continue
        if do(keys) and pick.random() < 0.2:
            # Where the cursor goes after an undo is compared only for edits within a line.
            is_in_line = not is_visual and keys[-1] in "xX~"
            do("u" if is_in_line else pick.choice(["ugg", f"u{REDO}gg"]))
        if is_visual and keys in "pP":
            do("ix" + ESC)  # Vim's `.` would repeat only the deleting half.
    return text, commands, states


def test_thousands_of_random_sequences_end_as_they_do_in_vim(tmp_path):
    needs("vim")
    cases = [some_sequence(seed) for seed in range(SEQUENCES)]
    # In Vim a leading space after :normal is skipped, so it gets a count.
    given = [(text, [f"1{k}" if k[0] == " " else k for k in keys]) for text, keys, _ in cases]
    (tmp_path / "cases.json").write_text(json.dumps(given, ensure_ascii=False))
    (tmp_path / "run.vim").write_text(SCRIPT)
    subprocess.run(
        [
            "vim",
            "-Nes",
            "-u",
            "NONE",
            "-i",
            "NONE",
            "-n",
            "--cmd",
            "set enc=utf-8",
            "-S",
            "run.vim",
        ],
        cwd=tmp_path,
        stdin=subprocess.DEVNULL,
        timeout=200,
    )
    results = json.loads((tmp_path / "results.json").read_text())

    differences = []
    for (_, commands, ours), theirs in zip(cases, results, strict=True):
        if wrong := [n for n in range(len(ours)) if ours[n] != theirs[n]]:
            n = wrong[0]
            differences.append(
                (commands[len(RESET) + 2 : n + 1], *map(drawn, (ours[n - 1], ours[n], theirs[n])))
            )
    assert not differences, "keys, before the last, Roost, Vim:\n" + "\n".join(
        map(repr, differences)
    )


def drawn(state):
    data, at = state[0].encode(), state[1]
    return (data[:at] + b"|" + data[at:]).decode(errors="replace")
