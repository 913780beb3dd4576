"""Programs written for the Claude Agent SDK, with `cli_path` set to Roost."""

import asyncio

import claude_agent_sdk as sdk
import pytest
from claude_agent_sdk.types import PermissionRuleValue

from tests.kit import call, say
from tests.kit.script import reply, text, thinking, use
from tests.scripts.conftest import options_for, turn


def of_kind(kind, messages):
    return [message for message in messages if isinstance(message, kind)]


async def test_a_conversation_that_i_steer(roost, model):
    slow = say("This will take a long time.", hold_at="message_delta")
    model.will(reply(thinking("Hm."), text("One.")), slow, say("Three."))
    options = options_for(roost, include_partial_messages=True, task_budget={"total": 50_000})
    async with sdk.ClaudeSDKClient(options) as client:
        assert "compact" in [c["name"] for c in (await client.get_server_info())["commands"]]
        init, *events, said, first = await turn(client, "first")
        assert (init.subtype, init.data["cwd"]) == ("init", str(roost.directory))
        assert [type(block) for block in said.content] == [sdk.ThinkingBlock, sdk.TextBlock]
        assert events[0].event["message"]["id"] == said.message_id
        assert "".join(e.event.get("delta", {}).get("text", "") for e in events) == first.result
        assert "system" not in model.last.body
        assert model.last.body["output_config"]["task_budget"]["total"] == 50_000

        await client.query("second")
        await asyncio.to_thread(slow.is_held.wait)
        await client.interrupt()
        assert (await turn(client))[-1].subtype == "error_during_execution"

        await client.set_model("haiku")
        assert await client.set_permission_mode("acceptEdits") == {"mode": "acceptEdits"}
        last = (await turn(client, "third"))[-1]
        assert (last.result, last.session_id, last.num_turns) == ("Three.", first.session_id, 1)
        assert last.total_cost_usd > first.total_cost_usd
        assert "haiku" in model.last.body["model"] and "first" in model.last.text
        usage = await client.get_context_usage()
        assert usage["totalTokens"] > 0 and usage["model"] == model.last.body["model"]


async def test_my_callback_decides_what_runs(roost, model, repo):
    asked = []

    async def decide(tool, given, context):
        asked.append((tool, context))
        if tool == "AskUserQuestion":
            return sdk.PermissionResultAllow(updated_input=given | {"answers": {"Which?": "B"}})
        if tool == "Write":
            return sdk.PermissionResultAllow(updated_input=given | {"content": "mine"})
        if "rm" in given["command"]:
            return sdk.PermissionResultDeny(message="Keep it.")
        if "make" in given["command"]:
            raise ValueError("My callback is broken")
        rule = PermissionRuleValue("Bash", "touch *")
        update = sdk.PermissionUpdate("addRules", [rule], "allow", destination="session")
        return sdk.PermissionResultAllow(updated_permissions=[update])

    question = {"question": "Which?", "header": "Pick", "options": [{"label": x} for x in "AB"]}
    model.will(
        call("Write", file_path="a.txt", content="the model's"),
        *(call("Bash", command=c) for c in ("touch b", "touch c", "rm a.txt", "make")),
        call("UseTool", name="AskUserQuestion", input={"questions": [question]}),
        say("Done."),
    )
    async with sdk.ClaudeSDKClient(options_for(roost, can_use_tool=decide)) as client:
        result = (await turn(client, "go"))[-1]
    assert [tool for tool, _ in asked] == ["Write", "Bash", "Bash", "Bash", "AskUserQuestion"]
    assert asked[0][1].blocked_path == str(repo / "a.txt") and asked[1][1].suggestions
    assert repo.read("a.txt") == "mine" and (repo / "c").exists()
    *_, denied, failed, answered = (each["content"] for each in model.last.results)
    assert "Keep it." in denied and "My callback is broken" in failed and "→ B" in answered
    assert [d["tool_input"]["command"] for d in result.permission_denials] == ["rm a.txt", "make"]


async def test_my_hooks_guard_and_inform_whatever_the_project_says(roost, model, repo):
    repo.write(".claude/settings.json", {"disableAllHooks": True})
    seen = []

    async def inform(given, *_):
        extra = {"hookEventName": "UserPromptSubmit", "additionalContext": "It is Tuesday."}
        return {"hookSpecificOutput": extra}

    async def guard(given, *_):
        if "crash" in (command := given["tool_input"]["command"]):
            raise ValueError("My guard is broken")
        denial = {"hookEventName": "PreToolUse", "permissionDecision": "deny"}
        return {"hookSpecificOutput": denial} if "secret" in command else {}

    async def note(given, call_id, _):
        seen.append((given["tool_response"]["stdout"].strip(), call_id == given["tool_use_id"]))
        return {}

    hooks = {
        "UserPromptSubmit": [sdk.HookMatcher(hooks=[inform])],
        "PreToolUse": [sdk.HookMatcher("Bash", [guard], on_failure="block")],
        "PostToolUse": [sdk.HookMatcher(hooks=[note])],
    }
    model.will(*(call("Bash", command=f"echo {w}") for w in ("secret", "crash", "ok")), say("."))
    options = options_for(roost, hooks=hooks, include_hook_events=True)
    messages = [message async for message in sdk.query(prompt="go", options=options)]
    assert "It is Tuesday." in model.last.text and seen == [("ok", True)]
    assert [each.get("is_error", False) for each in model.last.results] == [True, True, False]
    ended = [m.data for m in of_kind(sdk.HookEventMessage, messages) if "outcome" in m.data]
    assert [each["outcome"] for each in ended] == ["success"] * 2 + ["error"] + ["success"] * 2


@pytest.mark.parametrize("where", ["machine", "roost"])
async def test_the_model_uses_a_tool_of_my_program(request, where, model):
    @sdk.tool("add", "Add two numbers", {"a": int, "b": int})
    async def add(given):
        return {"content": [{"type": "text", "text": str(given["a"] + given["b"])}]}

    options = options_for(
        request.getfixturevalue(where),
        mcp_servers={"sums": sdk.create_sdk_mcp_server("sums", tools=[add])},
        allowed_tools=["mcp__sums__add"],
        tools=[],
    )
    model.will(call("mcp__sums__add", a=40, b=2), say("It is 42."))
    async with sdk.ClaudeSDKClient(options) as client:
        init, *_, result = await turn(client, "add them")
        assert init.data["mcp_servers"] == [{"name": "sums", "status": "connected"}]
        assert "mcp__sums__add" in init.data["tools"]
        assert (model.last.results[0]["content"], result.result) == ("42", "It is 42.")
        for is_on, status in ((False, "disabled"), (True, "connected")):
            await client.toggle_mcp_server("sums", is_on)
            assert (await client.get_mcp_status())["mcpServers"][0]["status"] == status
        await client.reconnect_mcp_server("sums")


async def test_i_follow_and_stop_my_own_agent(roost, model, repo):
    agents = {"scout": sdk.AgentDefinition("Looks around", "You are the scout.")}
    task = {"subagent_type": "scout", "description": "Look", "run_in_background": False}
    stuck = say("Never ending.", hold_at="message_delta")
    model.will(
        call("Agent", prompt="look", **task),
        reply(text("Looking."), use("Glob", pattern="*")),
        say("Nothing here."),
        call("Agent", prompt="again", **task),
        stuck,
        say("Done."),
    )
    options = options_for(roost, agents=agents, forward_subagent_text=True, skills=["run"])
    async with sdk.ClaudeSDKClient(options) as client:
        await client.query("go")
        messages = []
        async for message in client.receive_response():
            messages.append(message)
            if message in of_kind(sdk.TaskStartedMessage, messages)[1:]:
                await asyncio.to_thread(stuck.is_held.wait)
                await client.stop_task(message.task_id)
    spawn, looking, *_ = of_kind(sdk.AssistantMessage, messages)
    assert (looking.parent_tool_use_id, looking.content[-2].text) == (
        spawn.content[-1].id,
        "Looking.",
    )
    assert of_kind(sdk.TaskProgressMessage, messages)[0].last_tool_name == "Glob"
    done, stopped = of_kind(sdk.TaskNotificationMessage, messages)
    assert (done.status, done.summary, stopped.status) == ("completed", "Nothing here.", "stopped")
    assert (messages[-1].result, messages[-1].num_turns) == ("Done.", 3)
    assert "- run" in model.last.text and "security-review" not in model.last.text


async def test_i_go_back_to_a_message_in_a_later_run(roost, model, repo):
    repo.write("a.txt", "old\n")
    model.will(say("Ready."), call("Read", file_path="a.txt"))
    model.will(call("Write", file_path="a.txt", content="new\n"), say("Edited."), say("Ok."))
    rewinds = {"enable_file_checkpointing": True, "permission_mode": "acceptEdits"}
    replays = {"extra_args": {"replay-user-messages": None}}
    async with sdk.ClaudeSDKClient(options_for(roost, **rewinds, **replays)) as client:
        *_, ready, result = await turn(client, "first")
        edit, *_ = await turn(client, "edit it")
    resumes = {"resume": result.session_id, **rewinds}
    async with sdk.ClaudeSDKClient(options_for(roost, **resumes)) as client:
        assert repo.read("a.txt") == "new\n"
        await client.rewind_files(edit.uuid)
        assert repo.read("a.txt") == "old\n"

    resumes |= {"resume_session_at": ready.uuid, "fork_session": True}
    with pytest.raises(Exception, match="Resume rejected by --resume-drops-turn"):
        await sdk.ClaudeSDKClient(options_for(roost, **resumes, resume_drops_turn="x")).connect()
    options = options_for(roost, **resumes, resume_drops_turn=edit.uuid)
    async with sdk.ClaudeSDKClient(options) as client:
        assert (await turn(client, "instead"))[-1].session_id != result.session_id
    assert "first" in model.last.text and "edit it" not in model.last.text
