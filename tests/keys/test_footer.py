import json
import os

from roost.app.client.footer_links import Link, links_in
from roost.app.config.schema import LinkPattern
from tests.kit.extensions import hook
from tests.kit.script import call, say

PULL = {"url": "https://github.test/acme/shop/pull/7", "state": "OPEN"}


def links_on_screen(me):
    strips = me.app.screen._compositor.render_strips()
    return {s.text: s.style.link for strip in strips for s in strip if s.style and s.style.link}


async def test_my_status_line_gets_the_facts_and_shows_only_text_colour_and_links(
    roost, model, home, repo
):
    link = r"\033]8;;https://ci.test/\007build\033]8;;\007"
    script = (
        rf"cat > ~/new; mv ~/new ~/facts; printf '\033[32m[b]%s\033[0m\033[2J\n{link}' $COLUMNS"
    )
    home.write(".claude/settings.json", {"statusLine": {"type": "command", "command": script}})
    home.write(".roost/settings.json", {"hooks": {"PreToolUse": [hook("cat > ~/hooked")]}})
    repo.git("remote", "add", "origin", "git@github.test:acme/shop.git")
    roost.env["CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION"] = "false"
    usage = {"input_tokens": 1000, "cache_read_input_tokens": 99_000, "output_tokens": 7}
    model.will(call("Write", file_path="a.txt", content="1\n2\n"), say("Written.", usage=usage))

    def facts():
        return json.loads(home.read("facts"))

    async with roost.open("--allowedTools", "Edit") as me:
        await me.see("[b]100", "build")
        assert links_on_screen(me) == {"build": "https://ci.test/"} and "? keys" not in me.screen
        assert facts()["context_window"]["current_usage"] is None
        assert not {"rate_limits", "session_name", "vim", "worktree"} & facts().keys()

        await me.ask("write it")
        await me.until(lambda: facts()["context_window"]["used_percentage"] == 10)
        assert facts()["context_window"]["current_usage"]["output_tokens"] == 7
        assert facts()["cost"]["total_lines_added"] == 2
        assert facts()["prompt_id"] == json.loads(home.read("hooked"))["prompt_id"]
        assert facts()["model"] == {"id": "claude-opus-5-6", "display_name": "Opus 5.6"}
        assert facts()["workspace"]["repo"] == {
            "host": "github.test",
            "owner": "acme",
            "name": "shop",
        }

        home.write(".roost/settings.json", {"statusLine": {"command": "echo half; exit 1"}})
        await me.stop_seeing("[b]100")
        assert "half" not in me.screen
        home.write(".roost/settings.json", {"disableAllHooks": True})
        await me.see("? keys")


async def test_the_footer_links_to_my_pull_request_and_to_what_my_patterns_find(
    roost, model, home, repo
):
    home.write("bin/gh", "#!/bin/sh\ncat ~/pull.json")
    (home / "bin/gh").chmod(0o755)
    roost.env["PATH"] = f"{home / 'bin'}{os.pathsep}{roost.env['PATH']}"
    home.write("pull.json", PULL | {"reviewDecision": "CHANGES_REQUESTED"})
    repo.git("remote", "add", "origin", "https://github.test/acme/shop")
    mine = {"type": "regex", "pattern": r"(?<key>BUG-\d+)", "url": "https://bugs.test/{key}"}
    home.write(".roost/settings.json", {"footerLinksRegexes": [mine]})
    repo.write(".roost/settings.json", {"footerLinksRegexes": [r"https://\S+"]})
    model.will(call("Bash", command="gh pr ready"), say("Fixed BUG-12, see https://else.test/"))

    async with roost.open("--allowedTools", "Bash", size=(130, 30)) as me:
        await me.see("PR #7 changes requested")
        home.write("pull.json", PULL | {"reviewDecision": "APPROVED"})
        await me.ask("fix it")
        wanted = {"PR #7 approved": PULL["url"], "BUG-12": "https://bugs.test/BUG-12"}
        await me.until(lambda: wanted.items() <= links_on_screen(me).items())
        assert "https://else.test/" not in links_on_screen(me).values()


def test_what_a_pattern_captures_cannot_send_its_link_elsewhere():
    def links(text, url):
        return [*links_in(text, LinkPattern(r"id=(?<id>\S+)", url, "#{id}"))]

    assert links("id=a/../b?c", "https://x.test/{id}") == [
        Link("#a/../b?c", "https://x.test/a%2F..%2Fb%3Fc")
    ]
    assert links("id=.evil.test", "https://x.test{id}") == links("id=1", "file:///{id}") == []
