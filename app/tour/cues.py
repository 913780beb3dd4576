"""Finding the model's place in its script. No state is kept: a conversation shows how far it is."""

from typing import Any

from roost.app.tour import script

Json = dict[str, Any]


def step_for(request: Json) -> script.Step:
    if not request.get("tools"):
        return script.NO_TITLE
    messages = request["messages"]
    results = _blocks("tool_result", messages[-1])
    if any(result.get("is_error") for result in results):
        return script.REFUSED
    steps = _steps_for(request["model"], str(messages[0]))
    # Counted by calls, so that a reply that was cut short is played again.
    done = len(_blocks("tool_use", *messages))
    return steps[done] if results or done < len(steps) - 1 else script.ANYTHING_ELSE


def _steps_for(model: str, first_message: str) -> tuple[script.Step, ...]:
    scenes = (scene for scene in (*script.SCENES, *script.ATTEMPTS) if scene.model == model)
    return next((scene.steps for scene in scenes if scene.prompt in first_message), script.OWN_TASK)


def _blocks(kind: str, *messages: Json) -> list[Json]:
    contents = (message["content"] for message in messages if isinstance(message["content"], list))
    return [block for content in contents for block in content if block["type"] == kind]
