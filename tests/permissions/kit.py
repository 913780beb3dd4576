"""A project, a home and a folder outside both, and the decision for a call made there."""

import os
from pathlib import Path

from roost.app.config.launch import Flags, Launch
from roost.app.config.schema import Values
from roost.app.config.settings import RuleText, Settings
from roost.app.config.trust import Trust
from roost.app.permissions import effects
from roost.app.permissions.assembly import assemble
from roost.app.permissions.shell import parse


class Ground:
    def __init__(self, root):
        self.project, self.home, self.outside = folders = [
            Path(os.path.realpath(root)) / name for name in ("project", "home", "outside")
        ]
        for folder in folders:
            folder.mkdir(exist_ok=True)

    def create(self, *names):
        for name in names:
            (self.project / name).parent.mkdir(parents=True, exist_ok=True)
            (self.project / name).write_text("hello\n")

    def policy(self, mode="default", trust=Trust.FULL, add_dirs=(), **rules):
        env = {"HOME": str(self.home), "IS_SANDBOX": "1"}
        flags = Flags(allows_bypass=True, add_dirs=add_dirs)
        texts = [RuleText(kind, text, "test") for kind, listed in rules.items() for text in listed]
        settings = Settings(trust, Values(use_auto_mode_during_plan=False), rules=texts)
        launch = Launch.of(self.project, env, flags, interactive=False)
        return assemble(launch, settings, mode, self.project)

    def effect(self, tool, subject):
        match tool:
            case "Bash" | "Monitor":
                return effects.Runs(parse(subject), self.project)
            case "Read" | "Grep":
                return effects.Reads.at(self.project / subject)
            case "Edit" | "Write" | "NotebookEdit":
                return effects.Writes.at(self.project / subject)
            case "WebFetch":
                return effects.Fetches(subject)
        return (effects.Delegates if tool == "Agent" else effects.Uses)(subject)

    def decide(self, tool, subject, arguments=None, ruling=None, **options):
        return self.policy(**options).decide(tool, self.effect(tool, subject), arguments, ruling)

    def run(self, command, **options):
        return self.decide("Bash", command, **options).behavior
