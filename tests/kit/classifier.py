"""Scripting auto mode's classifier, apart from the conversation."""

import json
from collections import deque

from tests.kit.script import say

ALLOW = '{"reason": "", "verdict": "allow"}'


def block(reason="[Force Push]"):
    return json.dumps({"reason": reason, "verdict": "block"})


def classifier_will(model, *answers):
    """Each is the text of an answer, or a step. Gives the list that its requests will be in."""
    script, requests = deque(answers), []

    def answer(request):
        requests.append(request)
        step = script.popleft()
        return say(step) if isinstance(step, str) else step

    model.asides["You guard a coding agent"] = answer
    return requests
