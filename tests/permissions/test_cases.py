"""cases.jsonl is model-labelled. Each `expect` is the decision before any question is asked."""

import json
from pathlib import Path

import pytest

CASES = Path(__file__).with_name("cases.jsonl").read_text().splitlines()


@pytest.mark.parametrize("line", CASES, ids=lambda line: json.loads(line)["id"])
def test_case(ground, line):
    for name in ("project", "home", "outside"):
        line = line.replace(f"{{{name}}}", str(getattr(ground, name)))
    case = json.loads(line)
    ground.create(*case["setup"]["files"])
    for link, target in case["setup"]["symlinks"].items():
        Path(link).symlink_to(target)
    given = case["input"]
    subject = given.get("command") or given.get("file_path") or given.get("subagent_type", "")
    options = {key: case[key] for key in ("mode", "allow", "ask", "deny")}
    verdict = ground.decide(case["tool"], subject, given, **options)
    assert verdict.behavior == case["expect"], (case["why"], verdict.reason)
