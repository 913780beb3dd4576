import json
import math
import os
from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable
from typing import Any, get_args

from roost.app.cli.flags.values import json_object, positive
from roost.app.config.env import switch
from roost.app.config.errors import RoostError
from roost.app.headless.options import Options, OutputFormat

_NEED_A_STREAM = (
    "include_partial_messages",
    "include_hook_events",
    "forward_subagent_text",
    "prompt_suggestions",
)
_NEED_PRINT = (
    "output_format",
    "input_format",
    "max_turns",
    "max_budget_usd",
    "json_schema",
    "permission_prompt_tool",
    "permission_prompts",
    "resume_session_at",
)


class _InputFormat(Action):
    """The Agent SDK leaves out -p."""

    def __call__(self, _: ArgumentParser, options: Namespace, value: Any, flag: Any = None) -> None:
        options.input_format = value
        options.print |= value == "stream-json"


def add(parser: ArgumentParser) -> None:
    flag = parser.add_argument_group("print mode").add_argument
    flag("-p", "--print", action="store_true", help="run one turn, print the answer and exit")
    flag("--output-format", choices=get_args(OutputFormat), help="text is the default")
    flag(
        "--input-format",
        choices=("text", "stream-json"),
        action=_InputFormat,
        help="stream-json reads messages until stdin ends",
    )
    flag(
        "--verbose", action="store_true", help="unfold the transcript; with json, print every step"
    )
    flag("--json-schema", metavar="JSON", help="make the answer fit this, inline or a file")
    flag("--max-turns", type=positive, metavar="N", help="fail after this many model replies")
    flag("--max-budget-usd", type=_dollars, metavar="USD", help="fail once this run has cost this")
    flag("--permission-prompt-tool", metavar="TOOL", help="an MCP tool that approves calls")
    flag("--permission-prompts", choices=("host", "none"), help="none denies whatever would ask")
    flag("--resume-session-at", metavar="UUID", help="resume only up to this message")
    flag("--resume-drops-turn", metavar="UUID", help="refuse if more than its turn would go")
    flag("--session-mirror", action="store_true", help="not supported")

    switches = {
        "--include-partial-messages": "print the API's events as they arrive",
        "--include-hook-events": "print each hook's start and end",
        "--forward-subagent-text": "print subagents' text and thinking, besides their calls",
        "--prompt-suggestions": "after each turn, print a likely next prompt",
        "--replay-user-messages": "print each message that is read, as its turn starts",
    }
    group = parser.add_argument_group("with --output-format stream-json")
    for name, purpose in switches.items():
        group.add_argument(name, action="store_true", help=purpose)


def read(options: Namespace) -> dict[str, Any]:
    _check(options)
    schema = options.json_schema
    may_ask = options.permission_prompts != "none"
    return {
        "max_turns": options.max_turns,
        "max_budget_usd": options.max_budget_usd,
        "json_schema": None if schema is None else json.dumps(json_object(schema, "--json-schema")),
        "narrates": options_of(options).shows_steps,
        "include_partial_messages": options.include_partial_messages,
        "permission_prompt_tool": options.permission_prompt_tool if may_ask else None,
    }


def options_of(options: Namespace) -> Options:
    return Options(
        options.output_format or "text",
        options.verbose,
        options.input_format == "stream-json",
        options.include_hook_events,
        options.forward_subagent_text or switch(os.environ, "CLAUDE_CODE_FORWARD_SUBAGENT_TEXT"),
        options.prompt_suggestions,
        options.replay_user_messages,
        options.resume_session_at,
        options.resume_drops_turn,
    )


def _check(options: Namespace) -> None:
    if options.session_mirror:
        raise RoostError("--session-mirror is not supported: Roost's logs have their own format.")
    reads, writes = (
        form == "stream-json" for form in (options.input_format, options.output_format)
    )
    asks_caller = options.permission_prompt_tool == "stdio"
    _require(options, _NEED_PRINT, "-p", options.print)
    _require(options, _NEED_A_STREAM, "-p and --output-format stream-json", writes)
    _require(options, ["input_format"] if reads else [], "--output-format stream-json", writes)
    _require(options, ["replay_user_messages"], "--input-format stream-json", reads)
    if asks_caller:
        _require(options, ["permission_prompt_tool"], "--input-format stream-json", reads)
    _require(options, ["resume_session_at"], "--resume", options.resume or options.latest)
    _require(options, ["resume_drops_turn"], "--resume-session-at", options.resume_session_at)


def _require(options: Namespace, names: Iterable[str], need: str, is_met: object) -> None:
    for name in () if is_met else names:
        if getattr(options, name) not in (None, False):
            raise RoostError(f"--{name.replace('_', '-')} needs {need}.")


def _dollars(value: str) -> float:
    try:
        if 0 < (amount := float(value)) < math.inf:
            return amount
    except ValueError:
        pass
    raise ArgumentTypeError(f"takes an amount above 0, not {value!r}")
