"""A client with no screen that stays in one conversation."""

import json
from contextlib import ExitStack
from pathlib import Path

import pytest

from roost.app.protocol import requests as q
from roost.app.protocol.topics.checkpoints import ListCheckpoints, PlanUndo, RestoreFiles
from tests.kit import eventually, say
from tests.kit.service import Watcher


class Conversation(Watcher):
    def __init__(self, machine, arguments):
        super().__init__(machine)
        self.id = self.open(*arguments)
        self.driver = machine.host.driver(self.id)
        self.launched = machine.launch(*arguments)
        self.log = Path(self.driver.session.log_path)

    def do(self, kind, *arguments, **options):
        return self.request(kind(self.id, *arguments, **options))

    def ask(self, prompt, *steps, answer=None):
        """The model takes these steps, and then answers."""
        self.machine.model.will(*steps, answer or say(f"Answer to {prompt[:20]}."))
        self.do(q.Submit, prompt)
        self.wait()

    def wait(self):
        eventually(lambda: not self.driver.is_busy)

    def close(self):
        self.do(q.Close, end=True)

    def records(self, kind):
        return [r for r in map(json.loads, self.log.read_text().splitlines()) if r["type"] == kind]

    def prompt(self, text):
        return next(p.prompt for p in self.do(ListCheckpoints).prompts if p.excerpt == text)

    def plan(self, text):
        """By file name: what a restore would do, with `?` if it would ask first."""
        plan = self.do(PlanUndo, self.prompt(text))
        files = {Path(u.path).name: u.action + "?" * bool(u.doubt) for u in plan.files}
        return files | {Path(path).name: "skip" for path, _ in plan.skipped}

    def restore(self, text, *ticked):
        files = self.do(PlanUndo, self.prompt(text)).files
        chosen = tuple(u for u in files if not u.doubt or Path(u.path).name in ticked)
        return self.do(RestoreFiles, self.prompt(text), chosen)


@pytest.fixture
def talk(roost):
    """Opens a conversation, given its command line."""
    with ExitStack() as links:

        def start(*arguments):
            links.callback((me := Conversation(roost, arguments)).link.close)
            return me

        yield start
