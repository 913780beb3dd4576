import asyncio
import io
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.request import HTTPRedirectHandler, build_opener

import pytest
from websockets.asyncio.server import serve

from roost.app.extensions.mcp import server as server_module
from roost.app.protocol.topics.mcp import ListServers
from tests.kit import call, eventually, say
from tests.kit.listener import listening
from tests.kit.mcp import browser, config, flags, mcp_command, plain, text_of
from tests.kit.service import watching
from tests.mcp.servers.remote import Remote


@pytest.fixture
def remote():
    remote = Remote()
    remote.start()
    yield remote
    remote.stop()


async def test_http_sse_and_websocket_servers_get_their_headers(roost, remote, repo):
    async def relay(socket):
        entry, pipe = plain(), subprocess.PIPE
        child = await asyncio.create_subprocess_exec(
            entry["command"], *entry["args"], stdin=pipe, stdout=pipe
        )

        async def answer():
            async for line in child.stdout:
                await socket.send(line.decode())

        answering = asyncio.create_task(answer())
        async for message in socket:
            child.stdin.write(f"{message}\n".encode())
        child.stdin.close()
        await answering

    roost.env |= {"TEAM": "blue", "MY_TOKEN": "hush"}
    helper = """printf '{"X-Helper": "%s/%s"}' "$CLAUDE_CODE_MCP_SERVER_NAME" "${MY_TOKEN-none}" """
    repo.write(
        ".mcp.json", config(box=remote.entry(headers={"X-Team": "${TEAM}"}, headersHelper=helper))
    )
    add = {"a": 1, "b": 2}
    rules = "--allowedTools", "mcp__box,mcp__old,mcp__socket"
    (result,) = await asyncio.to_thread(roost.perform, call("mcp__box__add", **add), flags=rules)
    assert text_of(result) == "3"
    assert (remote.headers["x-team"], remote.headers["x-helper"]) == ("blue", "box/none")
    async with serve(relay, "127.0.0.1", 0) as sockets:
        socket = {"type": "ws", "url": f"ws://127.0.0.1:{sockets.sockets[0].getsockname()[1]}"}
        results = await asyncio.to_thread(
            roost.perform,
            call("mcp__old__add", **add),
            call("mcp__socket__echo", text="hi"),
            flags=flags(*rules, old=remote.entry("sse"), socket=socket),
        )
    assert [*map(text_of, results)] == ["3", "hi"]


def test_a_remote_server_is_followed_through_changes_and_a_restart(
    roost, model, remote, monkeypatch
):
    monkeypatch.setattr(server_module, "RETRY_SECONDS", (0.1,) * 200)
    model.will(call("mcp__box__grow"), say("Grown."))
    with watching(roost) as watcher:
        row = watcher.dispatch("grow", *flags(box=remote.entry()))

        def now():
            return watcher.request(ListServers(row.session)).servers[0]

        eventually(lambda: "sprout" in now().tools)
        remote.stop()
        eventually(lambda: now().status == "pending")
        remote.start()
        eventually(lambda: now().status == "connected")
        assert list(now().tools) == ["add", "grow"]


async def test_i_sign_in_once_and_all_sessions_share_one_refresh(roost, model, remote, home):
    remote.tokens = set()
    browser(roost, visits=True)
    given = flags(box=remote.entry())
    async with roost.open(*given) as me:
        await me.see("It needs you to sign in. Use /mcp.")
        await me.ask("/mcp")
        await me.see("needs sign-in")
        await me.press("enter")
        await me.answer("Sign in", "1")
        await me.see("box: connected")
    files = [*roost.paths.mcp_tokens.iterdir(), roost.paths.mcp_tokens]
    assert [path.stat().st_mode & 0o77 for path in files] == [0, 0]

    remote.tokens = set()
    add = call("mcp__box__add", a=1, b=2)
    model.will(*[lambda request: say(text_of(request.results[0])) if request.results else add] * 6)
    runs = [asyncio.to_thread(roost.run, "-p", "add", *given) for _ in range(3)]
    assert [done.stdout for done in await asyncio.gather(*runs)] == ["3\n"] * 3
    assert remote.grants == ["authorization_code", "refresh_token"]
    assert not any("access-" in log.read_text() for log in roost.logs)


async def test_i_copy_the_address_to_sign_in_from_another_machine(roost, remote, monkeypatch):
    remote.tokens, copied = set(), []
    browser(roost, visits=False)

    async def copy(text):
        copied.append(text)
        return "Copied."

    async with roost.open(*flags(box=remote.entry())) as me:
        monkeypatch.setattr(me.app.terminal, "copy", copy)
        await me.see("It needs you to sign in.")
        await me.ask("/mcp login box")
        await me.see("ctrl+y copy the address")
        await me.press("ctrl+y")
        await me.see("Copied.")
        await asyncio.to_thread(build_opener().open, copied[0])
        await me.see("box: connected")


def test_i_copy_that_address_in_line_mode(roost, remote):
    remote.tokens = set()
    browser(roost, visits=False)
    with listening(roost, *flags(box=remote.entry())) as me:
        me.hear("sign in")
        me.type("/mcp login box\r")
        me.hear("copies the address", "Enter selection")
        me.type("\x19")
        me.hear("Copied")


def test_i_sign_in_with_no_browser_by_pasting_and_sign_out(roost, model, remote, home, monkeypatch):
    class Stay(HTTPRedirectHandler):
        def http_error_302(self, request, response, *_):
            return response

    remote.tokens = set()
    oauth = {"clientId": "mine", "scopes": "read write"}
    oauth["authServerMetadataUrl"] = f"{remote.origin}/metadata"
    keyed = remote.entry(headers={"Authorization": "Bearer wrong"})
    home.write(".claude.json", config(box=remote.entry(oauth=oauth), keyed=keyed))
    output, (reading, writing) = io.StringIO(), os.pipe()
    with ThreadPoolExecutor() as pool, open(reading) as stdin, open(writing, "w") as keyboard:
        monkeypatch.setattr(sys, "stdin", stdin)
        login = pool.submit(mcp_command, roost, "login", "--no-browser", "box", output=output)
        page = eventually(lambda: re.search(r"http\S+", output.getvalue()), output.getvalue)[0]
        print(build_opener(Stay).open(page).headers["location"], file=keyboard, flush=True)
        assert "Signed in to box." in login.result()
    assert remote.clients == [("mine", "read write")]

    def warnings():
        model.will(call("WaitForMcpServers"), say("OK."))
        return roost.run("-p", "go").stderr

    signed_in = warnings()
    assert "keyed is not connected. It refused its Authorization header" in signed_in
    assert "box: connected" in text_of(model.last.results[0])
    assert mcp_command(roost, "logout", "box") == "Signed out of box.\n"
    assert "Use `roost mcp login box`." in warnings()
