"""All that differs between the programs compared. Each is a black box."""

import json
import re
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

from tests.kit.history import ANSWER, FILE_READ, QUESTION, store_conversation
from tests.kit.machine import KEY
from tests.kit.script import text, use


@dataclass(frozen=True)
class Contender:
    name: str
    ready: str
    """On screen only once all of it is drawn."""
    stop_service: tuple[str, ...]
    store_conversation: Callable
    set_up: Callable = lambda machine: None


def _set_up_claude_code(machine):
    quieting = (
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
        "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL",
        "DISABLE_AUTOUPDATER",
        "DISABLE_TELEMETRY",
    )
    machine.env |= dict.fromkeys(quieting, "1")
    state = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": [KEY[-20:]]},
        "projects": {str(machine.directory): {"hasTrustDialogAccepted": True}},
    }
    machine.home.write(".claude.json", state)


def _turn(number):
    call = f"toolu_old_{number}"
    yield "user", QUESTION.format(number)
    yield "assistant", [use("Read", file_path="cache.py") | {"id": call}]
    yield "user", [{"type": "tool_result", "tool_use_id": call, "content": FILE_READ}]
    yield "assistant", [text(ANSWER.format(number))]


def _store_for_claude_code(machine, messages):
    """The conversation that `store_conversation` writes, as a Claude Code transcript."""
    session, lines, parent = str(uuid.uuid4()), [], None
    for role, content in (said for number in range(messages // 4) for said in _turn(number)):
        message = {"role": role, "content": content}
        if role == "assistant":
            usage = {"input_tokens": 1000, "output_tokens": 100}
            message |= {"id": f"msg_old_{len(lines)}", "model": "claude-opus-5-6", "usage": usage}
        record = {
            "type": role,
            "message": message,
            "parentUuid": parent,
            "uuid": (parent := str(uuid.uuid4())),
            "sessionId": session,
            "isSidechain": False,
            "cwd": str(machine.directory),
            "timestamp": datetime.now(UTC).isoformat(),
        }
        lines.append(json.dumps(record, separators=(",", ":")) + "\n")
    project = re.sub(r"[^A-Za-z0-9]", "-", str(machine.directory))
    machine.home.write(f".claude/projects/{project}/{session}.jsonl", "".join(lines))
    return session


ROOST = Contender("Roost", "context", ("daemon", "stop"), store_conversation)
CLAUDE_CODE = Contender(
    "Claude Code",
    "shift+tab",
    ("daemon", "stop", "--any"),
    _store_for_claude_code,
    _set_up_claude_code,
)
