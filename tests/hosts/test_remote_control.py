import asyncio
import http.client
import re
from contextlib import closing
from urllib.parse import urlsplit

from tests.kit import call, say
from tests.kit.browser import chromium

_CONSENT = ("--settings", '{"skipDangerousModePermissionPrompt": true}')
_UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "MDEyMzQ1Njc4OWFiY2RlZg==",
}


def status(link, path, **headers):
    with closing(http.client.HTTPConnection(link.netloc)) as connection:
        try:
            connection.request("GET", path, headers=headers)
        except ConnectionError:
            return "closed"
        return connection.getresponse().status


async def test_i_answer_from_my_phone_and_the_terminal_follows(roost, model, repo, tmp_path):
    model.will(call("Write", file_path="a.txt", content="new\n"), say("Written."))
    with chromium(tmp_path / "chromium") as phone:
        async with roost.open(
            "--rc", "shop", "--allow-dangerously-skip-permissions", *_CONSENT
        ) as me:
            await me.be_asked("Remote Control is on")
            link = re.search(r"http://127\.0\.0\.1:\S+/", me.screen)[0]
            assert "▀" in me.screen
            phone.open(link)
            await me.press("enter")
            await me.ask("write it")
            await me.be_asked("Create a.txt?")
            await asyncio.to_thread(phone.see, "Create a.txt?")
            # A question's hints appear only once it will take an answer.
            await asyncio.to_thread(phone.see, "enter choose")
            phone.type("1")
            await me.see("Written.")
            await me.stop_seeing("Create a.txt?")

            await asyncio.to_thread(phone.see, "Written.")
            for mode in ("acceptEdits", "plan", "default"):
                phone.tap("⇧tab")
                await me.until(lambda mode=mode: me.app.session.status.mode == mode)
            await me.press("shift+tab", "shift+tab", "shift+tab")
            await asyncio.to_thread(phone.see, "bypass")

            assert phone.evaluate("document.title") == "shop · Roost"
            assert all(url.startswith(link) for url in phone.requested) and not phone.errors
            await me.ask("/rc")
            await me.answer("Remote Control is on", "3")
            await me.see("Remote Control is off")
    assert repo.read("a.txt") == "new\n"
    assert status(urlsplit(link), "/") == "closed"


def test_nothing_is_served_without_the_token_or_to_another_site(machine):
    with machine.start("remote-control") as server:
        try:
            link = urlsplit(server.stdout.readline().strip())
            assert (link.hostname, status(link, link.path)) == ("127.0.0.1", 200)
            ours = {"Origin": f"http://{link.netloc}"}
            wrong = "/" + "x" * (len(link.path) - 2) + "/"
            for path in (
                "/",
                "/static/js/textual.js",
                wrong,
                f"{wrong}page/page.js",
                link.path[:-2],
            ):
                assert status(link, path) == 403
            assert status(link, f"{wrong}ws", **_UPGRADE, **ours) == 403
            assert status(link, link.path, Host="rebound.example") == 403
            for origin in ({}, {"Origin": "null"}, {"Origin": "http://127.0.0.1:1"}):
                assert status(link, f"{link.path}ws", **_UPGRADE, **origin) == 403
        finally:
            server.terminate()
    assert server.returncode == 0
