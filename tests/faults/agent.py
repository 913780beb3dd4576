"""A fake model that plays a coding agent for ever. It never asks for the same thing twice."""

import itertools
import random
import re
import shlex
from collections import deque

from tests.kit.fake_model import FakeModel
from tests.kit.script import reply, say, text, use

PROMPT = re.compile(r"task-\d+")
NOTES, LAST_LINE = "notes.txt", "the end\n"
_ERRAND = "Run the tests for me."
_WORDS = "I have looked at the code, and this is what I will do about it next. "
_STEPS_IN_A_TURN = 5


class Agent(FakeModel):
    def __init__(self, seed, witness, pace):
        """Each command adds its mark to the file `witness`. `pace` is in deltas a second."""
        super().__init__()
        self.heard = set()
        self.mishaps = deque()
        """Each is a function that spoils one reply."""
        self.replies = 0
        self.leaves_servers = True
        self.requests, self.aside_requests, self.served = (deque(maxlen=50) for _ in range(3))
        self._random, self._marks = random.Random(seed), itertools.count(1)
        self._witness, self._pace = shlex.quote(str(witness)), pace
        self.will(*[self._respond] * 100)

    def _respond(self, request):
        self.will(self._respond)
        self.heard.update(PROMPT.findall(request.text))
        if not request.tools:
            return say("Notes: the work is going well.")
        self.replies += 1
        step = reply(text(_WORDS * 2), *self._next_calls(request), pace=self._pace, chunk=16)
        try:
            return self.mishaps.popleft()(step)
        except IndexError:
            return step

    def _next_calls(self, request):
        messages = request.body["messages"]
        last = str(messages[-1]["content"])
        if "others share this checkout" in last:
            return [use("UseTool", name="EnterWorktree", input={"name": "work"})]
        if PROMPT.search(last):
            return self._write()
        if _ERRAND in last:
            return self._run()
        if self._random.random() < 1 / _STEPS_IN_A_TURN or "tool_result" not in last:
            return []
        choices = {self._write: 2, self._edit: 4, self._run: 4, self._commit: 2, self._leave: 1}
        choices[self._delegate] = _ERRAND not in request.text
        return self._random.choices(list(choices), choices.values())[0]()

    def _mark(self):
        return f"mark-{next(self._marks)}"

    def _write(self):
        mark = self._mark()
        return [use("Write", file_path=f"parts/{mark}.txt", content=f"{mark}\n")]

    def _edit(self):
        change = {"old_string": LAST_LINE, "new_string": f"{self._mark()}\n{LAST_LINE}"}
        return [use("Read", file_path=NOTES), use("Edit", file_path=NOTES, **change)]

    def _delegate(self):
        return [use("Agent", description="Help", prompt=_ERRAND)]

    def _bash(self, command, **options):
        return [
            use("Bash", command=f"echo {self._mark()} >> {self._witness}; {command}", **options)
        ]

    def _run(self):
        return self._bash(f"seq 200; sleep {self._random.random():.2f}; echo passed")

    def _commit(self):
        return self._bash("test -f .git && git add --all && git commit --quiet --message Work")

    def _leave(self):
        """A command that outlasts its call."""
        kind = self._random.randrange(4) if self.leaves_servers else 0
        if kind == 3:
            return self._bash("setsid sleep 100000 >/dev/null 2>&1 &")
        return self._bash(f"sleep {100000 if kind == 2 else 1}", run_in_background=True)
