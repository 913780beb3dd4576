"""Writing skills, agents and hooks, and scripting a model that several agents talk to at once."""

import json
from collections import deque


def document(body, **fields):
    lines = (f"{name.replace('_', '-')}: {json.dumps(value)}\n" for name, value in fields.items())
    return f"---\n{''.join(lines)}---\n{body}\n"


def hook(command, matcher="", **options):
    return {"matcher": matcher, "hooks": [{"type": "command", "command": command, **options}]}


def printing(event=None, **output):
    """A command that prints this JSON, as `hookSpecificOutput` if there is an event."""
    if event:
        output = {"hookSpecificOutput": {"hookEventName": event, **output}}
    return f"cat <<'EOF'\n{json.dumps(output)}\nEOF"


def system_of(request):
    return "\n".join(block["text"] for block in request.body.get("system", ()))


def is_subagents(request):
    return "You are a subagent" in system_of(request) or "now a fork" in request.text


def cast(model, parent, subagents):
    """Each side takes its own replies in order, whichever asks first."""
    scripts = {False: deque(parent), True: deque(subagents)}

    def answer(request):
        step = scripts[is_subagents(request)].popleft()
        return step(request) if callable(step) else step

    model.will(*[answer] * (len(parent) + len(subagents)))
