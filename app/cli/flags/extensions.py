from argparse import ArgumentParser, Namespace
from typing import Any

from roost.app.cli.flags.system_prompt import prompt_of
from roost.app.cli.flags.values import json_object
from roost.app.config.errors import RoostError


def add(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("skills, agents and hooks")
    flag = group.add_argument
    flag("--agent", metavar="NAME", help="run as this agent definition")
    flag("--agents", metavar="JSON", help="more agent definitions, inline or a file")
    flag("--append-subagent-system-prompt", metavar="TEXT", help="add to every subagent's prompt")
    flag("--append-subagent-system-prompt-file", metavar="FILE", help="the same, from a file")
    flag("--bare", action="store_true", help="discover no memory, skills, agents or hooks")
    flag("--safe-mode", action="store_true", help="turn off all customisation but managed policy")
    flag("--disable-slash-commands", action="store_true", help="load no skills or commands")
    setup = group.add_mutually_exclusive_group().add_argument
    setup("--init", action="store_true", help="with -p, first run the Setup hooks for init")
    setup("--maintenance", action="store_true", help="the same, for maintenance")
    setup("--init-only", action="store_true", help="run the Setup and SessionStart hooks, and exit")


def read(options: Namespace) -> dict[str, Any]:
    if (options.init or options.maintenance) and not options.print:
        raise RoostError("--init and --maintenance need -p.")
    is_init = options.init or options.init_only
    return {
        "agent": options.agent,
        "agents": json_object(options.agents, "--agents") if options.agents else None,
        "append_subagent_system_prompt": _subagent_prompt(options),
        "bare": options.bare,
        "safe_mode": options.safe_mode,
        "disable_slash_commands": options.disable_slash_commands,
        "setup": "init" if is_init else "maintenance" if options.maintenance else None,
    }


def _subagent_prompt(options: Namespace) -> str | None:
    text: str | None = options.append_subagent_system_prompt
    if (file := options.append_subagent_system_prompt_file) and text is not None:
        raise RoostError("Give --append-subagent-system-prompt or its -file form, not both.")
    return prompt_of(file, text)
