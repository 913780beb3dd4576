import json

import pytest

from roost.app.config.secrets import MASK
from roost.app.engine.features.monitoring.privacy import masked, secrets_in
from tests.kit import call, fail, say


def test_the_log_explains_a_run_without_its_secrets_and_is_purged(roost, model, repo):
    roost.env["DEPLOY_TOKEN"] = 'correct"horse-battery'
    key = roost.env["ANTHROPIC_API_KEY"]
    model.will(
        fail(500, message=f"Bad day for {key}", **{"retry-after": "0"}),
        call("Bash", command="""echo 'correct"horse-battery'; printf '\\033[2J'; exit 3"""),
        say("It failed."),
    )
    done = roost.run("--allowedTools", "Bash", "-p", "--debug", "a private prompt")
    assert done.stdout == "It failed.\n"
    [path] = roost.paths.projects.glob("*/*/debug.log")
    assert str(path) in done.stderr and path.stat().st_mode & 0o777 == 0o600
    log = path.read_text()
    for line in ("[session] opened", "[api] api_error", "[tools] tool_result", "[session] closed"):
        assert line in log
    assert "status_code=500" in log and "exit 3" in log
    assert not any(text in log for text in (key, "horse", "private prompt", "\x1b"))
    roost.run("purge", "--all", "--yes")
    assert not path.exists()


def test_a_filter_and_a_file_of_my_choice(roost, model, repo):
    roost.env["CLAUDE_CODE_DEBUG_LOGS_DIR"] = "logs/"
    model.will(say("One."), say("Two."))
    session = json.loads(roost.run("-p", "go", "--debug=!api", "--output-format", "json").stdout)
    log = repo.read(f"logs/{session['session_id']}.log")
    assert "[session]" in log and "[api]" not in log
    roost.run("-p", "go", "--debug=api,mcp", "--debug-file", "mine.log")
    assert {line.split()[1] for line in repo.read("mine.log").splitlines()} == {"[api]"}
    done = roost.run("-p", "go", "--debug-file", "mine.log/inside")
    assert done.returncode == 1 and "Cannot write the debug log" in done.stderr


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("curl -H 'Authorization: Bearer abc.def.ghi.jkl'", "curl -H 'Authorization: Bearer *'"),
        ("https://me:hunter2@example.test/a@b", "https://*@example.test/a@b"),
        ("?api_key=12345678&page=2", "?api_key=*&page=2"),
        ('{"password": "hunter22"}', '{"password": "*"}'),
        ("use ghp_0123456789abcdefghij", "use *"),
        ("sent tenant-42-key", "sent *"),
        ("Basic usage of max_tokens=200000", "Basic usage of max_tokens=200000"),
    ],
)
def test_secrets_are_known_by_shape_or_from_the_environment(text, shown):
    secrets = secrets_in({"OTEL_EXPORTER_OTLP_HEADERS": "a=b,x-key=tenant-42-key"})
    assert masked(text, secrets) == shown.replace("*", MASK)
