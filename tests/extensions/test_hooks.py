import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import psutil
import pytest

from roost.app.config.paths import MANAGED
from roost.app.config.schema import Values
from roost.app.config.settings import Entry, Settings
from roost.app.config.trust import Trust
from roost.app.engine.features.hooks.attention import PATIENCE_SECONDS
from roost.app.extensions.hooks.config import HookList, enabled
from roost.app.extensions.hooks.handlers.base import Exit
from roost.app.extensions.hooks.outcome import Outcome
from tests.kit import call, fail, say
from tests.kit.classifier import block, classifier_will
from tests.kit.extensions import cast, document, hook, printing

NOTE = 'cat >> "$HOME/events"'


def set_hooks(folder, **events):
    hooks = {event: h if isinstance(h, list) else [h] for event, h in events.items()}
    folder.write(".claude/settings.json", {"hooks": hooks})


def events(home):
    path = home / "events"
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def parsed(event, *groups, **options):
    found = HookList()
    found.add({event: list(groups)}, "settings", **options)
    return found


@pytest.mark.parametrize(
    ("matcher", "matching", "other"),
    [
        ("*", "Bash", None),
        ("Edit|Write", "Write", "NotebookEdit"),
        ("Edit, Task", "Agent", "Bash"),
        ("mcp__db", "mcp__db", "mcp__db__query"),
        ("mcp__db__.*", "mcp__db__query", "mcp__web__get"),
        ("(?<verb>Edit)$", "NotebookEdit", "Editor"),
    ],
)
def test_matchers(matcher, matching, other):
    (found,) = parsed("PreToolUse", hook("x", matcher)).hooks
    assert found.matches({"tool_name": matching})
    assert not (other and found.matches({"tool_name": other}))


def test_a_bad_entry_costs_only_itself():
    bad = [hook("x", "("), hook("x", timeout="soon"), {"hooks": [{"type": "sms"}]}, {"command": 1}]
    found = parsed("Stop", *bad, hook("good"))
    assert [h.handler.label for h in found.hooks] == ["good"]
    for problem, cause in zip(found.problems, ("pattern", "timeout", "sms", "Write"), strict=True):
        assert problem.startswith("settings: skipped") and cause in problem
    assert "for ever" in parsed("PreToolUse", hook("x", "(.*)*x")).problems[0]
    assert "Did you mean PreToolUse?" in parsed("PreTooluse").problems[0]


def test_only_policy_turns_managed_hooks_off():
    hooks = parsed("Stop", hook("a")).hooks + parsed("Stop", hook("m"), is_managed=True).hooks

    def left(source, key):
        settings = Settings(Trust.FULL, entries=[Entry(source, key, True)])
        settings.values = Values(disable_all_hooks=key == "disableAllHooks")
        return "".join(h.handler.label for h in enabled(hooks, settings))

    policy = f"{MANAGED}/managed-settings.json"
    assert left("user", "disableAllHooks") == left(policy, "allowManagedHooksOnly") == "m"
    assert (left(policy, "disableAllHooks"), left("user", "allowManagedHooksOnly")) == ("", "am")


def specific(**fields):
    return json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", **fields}})


@pytest.mark.parametrize(
    ("exits", "reason", "permission", "problem"),
    [
        ([Exit(0, "chatter")], "", None, ""),
        ([Exit(1, "", "oops")], "", None, "exit code 1: oops"),
        ([Exit(2, specific(permissionDecision="allow"), "no")], "no", "allow", ""),
        ([Exit(2, '{"reason": "mine"}', "other")], "mine", None, ""),
        ([Exit(1, specific(permissionDecision="ask"))], "", "ask", ""),
        ([Exit(0, specific(permissionDecision=d)) for d in ("deny", "allow")], "", "deny", ""),
        ([Exit(0, "{rubbish")], "", None, "bad JSON"),
        ([Exit(0, specific(permissionDecision="deny", retry=[]))], "", "deny", "Ignored retry"),
        ([Exit(0, '{"hookSpecificOutput": {"retry": true}}')], "", None, "hookEventName"),
        ([Exit(0, '{"terminalSequence": "\\u001b]52;c;eA==\\u0007"}')], "", None, "Only titles"),
    ],
)
def test_what_output_means(exits, reason, permission, problem):
    outcome, (source,) = Outcome(), parsed("PreToolUse", hook("x")).hooks
    for ended in exits:
        outcome.add(source, ended)
    assert (outcome.block, outcome.permission, outcome.context) == (reason, permission, [])
    assert problem in "".join(outcome.problems) and bool(problem) == bool(outcome.problems)


def test_a_turn_fires_its_events_in_order(roost, model, home, repo):
    order = [
        *("Setup", "SessionStart", "UserPromptSubmit", "UserPromptExpansion"),
        *("PreToolUse", "PostToolUse", "PostToolBatch"),
        *("PreToolUse", "PostToolUse", "CwdChanged", "PostToolBatch"),
        *("PreToolUse", "PostToolUseFailure", "PostToolBatch", "Stop", "SessionEnd"),
    ]
    set_hooks(repo, **{event: hook(NOTE) for event in order}, InstructionsLoaded=hook(NOTE))
    repo.write(".roost/settings.json", repo.read(".claude/settings.json"))
    repo.write(".claude/commands/go.md", "Go")
    repo.write("CLAUDE.md", "Be good.")
    model.will(
        call("Write", file_path="sub/a.txt", content="new\n"),
        call("Bash", command="cd sub; cat a.txt"),
        call("Bash", command="exit 3"),
        say("Done."),
    )
    roost.run("-p", "/go now", "--maintenance", "--allowedTools", "Bash,Edit")

    fired = events(home)
    (loaded,) = (event for event in fired if event["hook_event_name"] == "InstructionsLoaded")
    assert (loaded["load_reason"], loaded["memory_type"]) == ("session_start", "Project")
    fired.remove(loaded)
    assert [event["hook_event_name"] for event in fired] == order
    assert {event["transcript_path"] for event in fired} == {str(roost.logs[0])}
    assert (fired[0]["trigger"], fired[1]["source"]) == ("maintenance", "startup")
    assert fired[4]["tool_input"]["file_path"] == str(repo / "sub/a.txt")
    assert fired[5]["tool_response"]["type"] == "create"
    assert fired[5]["tool_response"]["structuredPatch"][0]["lines"] == ["+new"]
    assert fired[8]["tool_response"]["stdout"] == "new"
    assert fired[12]["error"].startswith("Exit code 3")
    assert fired[14]["last_assistant_message"] == "Done."


def test_hooks_guard_rewrite_and_approve_calls(roost, model, home, repo):
    def rewriting(old, new):
        output = printing("PreToolUse", permissionDecision="allow", updatedInput={"command": new})
        return hook(output, "Bash", **{"if": f"Bash({old})"})

    grant = {"type": "setMode", "mode": "acceptEdits", "destination": "session"}
    decision = {
        "behavior": "allow",
        "updatedInput": {"file_path": "c.txt", "content": ""},
        "updatedPermissions": [grant],
    }
    set_hooks(
        home,
        SessionStart=hook('echo "export GREETING=hello" >> "$CLAUDE_ENV_FILE"; echo STARTED'),
        PreToolUse=[
            hook("echo 'not that' >&2; exit 2", **{"if": "Write(*.lock)"}),
            rewriting("make one", "echo $GREETING | tr a-z A-Z; touch one"),
            rewriting("make two", "curl example.invalid"),
        ],
        PermissionRequest=hook(printing("PermissionRequest", decision=decision), "Write"),
        PostToolUse=hook(printing("PostToolUse", updatedToolOutput="[hidden]"), "Read"),
    )
    results = roost.perform(
        call("Write", file_path="uv.lock", content=""),
        call("Bash", command="make one"),
        call("Bash", command="make two"),
        call("Write", file_path="b.txt", content=""),
        call("Write", file_path="d.txt", content="secret"),
        call("Read", file_path="d.txt"),
        flags=("--disallowedTools", "Bash(curl *)"),
    )
    texts = [result["content"] for result in results]
    assert "not that" in texts[0] and texts[1] == "HELLO" and "Bash(curl *)" in texts[2]
    assert {path.name for path in repo.path.glob("[!.]*")} == {"one", "c.txt", "d.txt"}
    assert texts[5] == "[hidden]" and "STARTED" in model.last.text


def test_hooks_that_hang_flood_or_are_missing_cost_only_themselves(roost, model, home, repo):
    set_hooks(
        home,
        PreToolUse=[
            hook('sleep 100 & echo $! > "$HOME/pid"; wait', "Bash", timeout=1),
            hook("./missing.sh", "Write"),
        ],
        UserPromptSubmit=[hook("yes"), hook("seq 5000")],
    )
    model.will(
        call("Bash", command="touch a"), call("Write", file_path="b", content=""), say("Done.")
    )
    done = roost.run("-p", "go", "--allowedTools", "Bash,Edit")
    assert done.stdout == "Done.\n" and not list(repo.path.glob("[ab]"))
    assert "hook `yes` from ~/.claude/settings.json was stopped after printing 4 MiB" in done.stderr
    assert "timeout of 1 s" in done.stderr and "could not start" in done.stderr
    assert "characters are in" in model.last.text and "\n4999\n" not in model.last.text
    pid = int(home.read("pid"))
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


def test_untrusted_bare_and_safe_sessions_run_no_hooks_and_init_only_runs_two(roost, home, repo):
    set_hooks(repo, Setup=hook(NOTE, "init"), SessionStart=hook(NOTE))
    repo.write("CLAUDE.md", "RULE")
    for flag in ("--bare", "--safe-mode"):
        roost.perform(flags=(flag,))
        assert "RULE" not in roost.model.last.text and "MEMORY.md" not in roost.model.last.text
    assert roost.run("--init-only").returncode == 0
    roost.distrust()
    assert "Ignoring hooks from .claude/settings.json" in roost.run("--init-only").stderr
    assert [event["hook_event_name"] for event in events(home)] == ["Setup", "SessionStart"]


def test_a_stop_hook_keeps_the_turn_going_eight_times_at_most(roost, model, home):
    set_hooks(home, Stop=hook(f"{NOTE}; echo 'tests fail' >&2; exit 2"), StopFailure=hook(NOTE))
    model.will(*[say("Done.")] * 9)
    assert "8 times" in roost.run("-p", "go").stderr
    assert model.last.text.count("tests fail") == 8
    assert [event["stop_hook_active"] for event in events(home)] == [False] + [True] * 8

    model.will(fail(401, "authentication_error"))
    roost.run("-p", "go")
    assert events(home)[-1]["error"] == "authentication_failed"


def test_a_deferred_call_runs_when_the_session_is_resumed(roost, model, home, repo):
    set_hooks(home, PreToolUse=hook(printing("PreToolUse", permissionDecision="defer")))
    model.will(call("Bash", command="touch a"), say("Done."))
    result = roost.result()
    assert result["stop_reason"] == "tool_deferred" and not (repo / "a").exists()
    assert result["deferred_tool_use"]["input"] == {"command": "touch a"}

    set_hooks(home, PreToolUse=hook(printing("PreToolUse", permissionDecision="allow")))
    assert roost.run("-p", "-r", result["session_id"]).stdout == "Done.\n"
    assert (repo / "a").exists()


def test_http_prompt_and_agent_hooks(roost, model, home):
    posted = []

    class Server(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            posted.append((body["prompt"], self.headers["x-token"]))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b'{"systemMessage": "Seen by the server."}')

    with HTTPServer(("127.0.0.1", 0), Server) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        http = {
            "type": "http",
            "url": f"http://127.0.0.1:{server.server_port}/",
            "headers": {"x-token": "$LANG/$HOME"},
            "allowedEnvVars": ["LANG"],
        }
        set_hooks(
            home,
            UserPromptSubmit={"hooks": [http]},
            PreToolUse={"hooks": [{"type": "prompt", "prompt": "Safe?", "continueOnBlock": True}]},
            Stop={"hooks": [{"type": "agent", "prompt": "Tested? $ARGUMENTS"}]},
        )
        model.asides["You check one event"] = say('{"ok": false, "reason": "Too bold."}')
        cast(
            model,
            [call("Bash", command="ls"), say("Done."), say("Tested.")],
            [say('{"ok": false, "reason": "Run the tests."}'), say('{"ok": true}')],
        )
        done = roost.run("-p", "go")
    assert posted == [("go", "C.UTF-8/")] and "Seen by the server." in done.stderr
    assert "Too bold." in done.stderr and "Run the tests." in done.stderr
    assert done.stdout == "Tested.\n"


def test_a_skills_hooks_start_with_it_and_may_run_once(roost, home):
    hooks = {"PreToolUse": [hook(NOTE, "Bash", once=True)]}
    home.write(".claude/skills/x/SKILL.md", document("X", hooks=hooks))
    roost.perform(
        call("Bash", command="echo 1"),
        call("Skill", skill="x"),
        call("Bash", command="echo 2"),
        call("Bash", command="echo 3"),
        flags=("--allowedTools", "Skill(x)"),
    )
    assert [event["tool_input"]["command"] for event in events(home)] == ["echo 2"]


async def test_hooks_at_the_desktop(roost, model, home, repo, monkeypatch):
    monkeypatch.setitem(PATIENCE_SECONDS, "permission_prompt", 0)
    set_hooks(
        home,
        UserPromptSubmit=hook("! grep -q password || { echo 'No secrets.' >&2; exit 2; }"),
        Notification=hook(NOTE, "permission_prompt"),
        PostToolUse=hook("exec sleep 100", statusMessage="Formatting"),
        MessageDisplay=hook(printing("MessageDisplay", displayContent="Restyled.")),
        FileChanged=hook("echo 'Look again.' >&2; exit 2", ".env", asyncRewake=True),
        ConfigChange=hook("echo Frozen. >&2; exit 2", "project_settings"),
    )
    model.will(call("Write", file_path="a.txt", content="new\n"), say("Looked."))
    async with roost.open(size=(140, 40)) as me:
        await me.ask("my password")
        await me.see("No secrets.")
        assert me.prompt.text == "my password"
        me.prompt.replace_all("")

        repo.write(".claude/settings.json", {"permissions": {"allow": ["Edit"]}})
        await me.ask("write it")
        await me.see("is not in force", "Frozen.")
        await me.until(lambda: events(home))
        await me.answer("Create a.txt?", "y")
        await me.see("Formatting")
        await me.press("escape")
        await me.see("Interrupted.", "+1")

        repo.write(".env", "A=1")
        await me.see("Restyled.")
        assert "Look again." in model.last.text and "Looked." not in me.screen

        await me.ask("/hooks")
        await me.see("FileChanged(.env)", "~/.claude/settings.json")


def test_hooks_may_refuse_tasks(roost, home):
    roost.env["CLAUDE_CODE_ENABLE_TODO_TOOLS"] = "1"
    set_hooks(home, TaskCreated=hook(NOTE), TaskCompleted=hook("echo Untested. >&2; exit 2"))
    results = roost.perform(
        call("TaskCreate", subject="Fix it", description="d"),
        call("TaskUpdate", taskId="1", status="completed"),
        call("TaskList"),
    )
    assert [(event["task_id"], event["task_subject"]) for event in events(home)] == [
        ("1", "Fix it")
    ]
    assert "Untested." in results[1]["content"] and "[pending]" in results[2]["content"]


def test_hooks_make_and_remove_worktrees(roost, model, home):
    set_hooks(
        home,
        WorktreeCreate=hook('mkdir "$HOME/copy"; echo copying; printf "\\033[1m$HOME/copy\\n\\n"'),
        WorktreeRemove=hook(f'{NOTE}; rm -r "$HOME/copy"'),
    )
    results = roost.perform(
        call("EnterWorktree", name="fix"),
        call("Bash", command="pwd"),
        call("ExitWorktree", action="remove", discard_changes=True),
    )
    assert results[1]["content"] == events(home)[0]["worktree_path"] == str(home / "copy")
    assert not (home / "copy").exists()

    for command, cause in (("exit 1", "exit code 1"), ("echo /tmp/../x", "dot segments")):
        set_hooks(home, WorktreeCreate=hook(command))
        assert cause in roost.run("-p", "go", "-w", "fix").stderr


async def test_compacting_keeps_skills_and_it_and_clearing_fire_hooks(roost, model, home):
    set_hooks(
        home,
        **{event: hook(NOTE) for event in ("PostCompact", "SessionStart", "SessionEnd")},
        PreCompact=hook("! grep -q never || { echo 'Not now.' >&2; exit 2; }"),
    )
    home.write(".claude/commands/rules.md", "SKILL-TEXT")
    model.will(say("Loaded."), say("SUMMARY"), say("Still here."))
    async with roost.open() as me:
        await me.ask("/rules")
        await me.see("Loaded.")
        await me.idle()
        await me.ask("/compact never")
        await me.see("Not now.")
        me.prompt.replace_all("")
        await me.ask("/compact")
        await me.until(lambda: len(events(home)) == 2)
        await me.ask("and now?")
        await me.see("Still here.")
        assert "SUMMARY" in model.last.text and "SKILL-TEXT" in model.last.text
        await me.idle()
        await me.ask("/clear")
        await me.until(lambda: len(events(home)) == 5)
    causes = [e.get("source") or e.get("trigger") or f"end {e['reason']}" for e in events(home)]
    assert causes[:3] == ["startup", "manual", "compact"]
    assert sorted(causes[3:5]) == ["clear", "end clear"]


def test_a_hook_hears_of_a_block_in_auto_mode_and_may_offer_a_retry(roost, model, home):
    set_hooks(home, PermissionDenied=hook(f"{NOTE}; {printing('PermissionDenied', retry=True)}"))
    classifier_will(model, block("Too risky."))
    roost.perform(call("Bash", command="make deploy"), flags=("--permission-mode", "auto"))
    (denied,) = events(home)
    assert (denied["tool_input"], denied["reason"]) == ({"command": "make deploy"}, "Too risky.")
    assert "may try the blocked Bash call again" in model.last.text


async def test_an_added_directory_fires_a_hook_and_brings_its_skills(roost, model, home):
    set_hooks(home, DirectoryAdded=hook(NOTE))
    home.write("lib/.claude/commands/tidy.md", "TIDY-UP")
    model.will(say("Tidied."))
    async with roost.open() as me:
        await me.ask("/add-dir ../lib")
        await me.until(lambda: events(home))
        await me.ask("/tidy")
        await me.see("Tidied.")
    assert events(home)[0]["directory"] == str(home / "lib") and "TIDY-UP" in model.last.text
