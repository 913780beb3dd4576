from tests.kit import call, is_alive
from tests.kit.mcp import config, plain

ALLOWED = ("--allowedTools", "mcp__box")


def flags(**servers):
    return *ALLOWED, "--mcp-config", config(**servers or {"box": plain()})


def defined(request):
    return {tool["name"] for tool in request.body["tools"]}


def text_of(result):
    content = result["content"]
    return content if isinstance(content, str) else content[0]["text"]


def test_the_model_uses_a_server_whose_processes_end_with_the_session(roost, model, repo):
    roost.env["COLOUR"] = "teal"
    entry = plain(env={"SHADE": "${COLOUR}-${TONE:-dark}"})
    results = roost.perform(
        call("mcp__box__variable", name="SHADE"),
        call("mcp__box__variable", name="ANTHROPIC_API_KEY"),
        call("mcp__box__roots"),
        call("mcp__box__misshapen"),
        call("ReadMcpResourceTool", server="box", uri="note://plan"),
        call("mcp__box__echo"),
        call("mcp__box__sign"),
        call("mcp__box__nothing"),
        call("mcp__box__picture"),
        call("mcp__box__spawn"),
        flags=flags(box=entry),
    )
    *simple, wrong, signed, unknown, picture, pids = map(text_of, results)
    assert simple == ["teal-dark", "unset", repo.path.as_uri(), "still works", "Ship on Friday."]
    assert "missing 1 required positional argument" in wrong
    assert "needs an answer from you" in signed
    assert unknown == "There is no tool mcp__box__nothing."
    assert picture.count("saved as") == 2
    assert [block["type"] for block in results[-2]["content"]] == ["text", "image"]
    assert not any(is_alive(int(pid)) for pid in pids.split())
    assert "mcp__box__echo" in defined(model.last)
    assert "mcp__box__misshapen" not in defined(model.last)
    assert "Be brief.&lt;/system-reminder>" in model.last.text
