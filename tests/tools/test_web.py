import asyncio
import json
import ssl
import subprocess

import pytest

from roost.app.engine.features import web_fetch, web_search
from roost.app.tools.errors import ToolError
from roost.app.tools.isolated import page as pages
from roost.app.tools.web.addresses import is_private
from roost.app.tools.web.download import download, upgraded
from roost.app.tools.web.sockets import check_socket_url
from tests.kit.machine import KEY
from tests.kit.script import call, fail, reply, say, text
from tests.kit.site import Site
from tests.kit.waiting import needs

NAMING_THE_HOST = ("--allowedTools", "WebFetch(domain:127.0.0.1)")
MANUAL = """<html><head><meta charset="windows-1252"><script>secret()</script></head>
<h1>Café</h1><p>See <a href="/more">more</a>.</p><pre>pip install my_pkg</pre>""".encode("cp1252")


@pytest.fixture
def site(model):
    model.asides[web_fetch.INSTRUCTIONS] = say("It says to use pip.")
    with Site() as site:
        yield site


def fetch(url):
    return call("WebFetch", url=url, prompt="How do I install it?")


def pages_read(model):
    return [request.text for request in model.aside_requests if "<page" in request.text]


def test_a_small_model_reads_the_page_and_a_second_look_is_cached(roost, model, site):
    site.serve("/manual", MANUAL)
    old = site.serve("/old", status=301, location="/manual")
    first, second = roost.perform(fetch(old), fetch(old + "#top"), flags=NAMING_THE_HOST)

    assert first["content"] == second["content"] == "It says to use pip."
    assert [path for path, _ in site.visits] == ["/old", "/manual"]
    assert KEY not in str(site.visits)
    page = pages_read(model)[0]
    assert "# Café" in page and f"[more]({site.url}/more)" in page and "secret" not in page
    assert "```\npip install my_pkg\n```" in page and page.endswith("How do I install it?")


def test_the_start_of_a_long_page_reads_the_same_as_in_the_whole():
    unread = f"<script>{'x' * 30_000}</script><svg><svg></svg>{'y' * 30_000}</svg>"
    html = unread + "".join(f"<p>  Step <b>{n}</b> &amp; more</p><img>" for n in range(1_500))
    whole, start = (pages.run("", html.encode(), "text/html", None, n) for n in (10**6, 3_000))
    assert start == whole[:3_001] and whole.endswith("Step **1499** & more")


def test_what_is_not_a_page_is_never_passed_off_as_one(roost, model, site):
    with Site() as other:
        away = site.serve("/away", status=302, location=other.serve("/x", b"hello"))
        moved, missing, looping, huge, picture = roost.perform(
            fetch(away),
            fetch(site.url + "/missing"),
            fetch(site.serve("/loop", status=302, location="/loop")),
            fetch(site.serve("/huge", b"x" * (11 << 20))),
            fetch(site.serve("/a.png", b"\x89PNG\0", content_type="image/png")),
            flags=NAMING_THE_HOST,
        )
    assert f"redirects to {other.url}/x" in moved["content"] and other.visits == []
    assert "answered 404" in missing["content"] and "more than 10 times" in looping["content"]
    assert "limit of 10 MiB" in huge["content"] and "is image/png" in picture["content"]
    assert pages_read(model) == []


async def test_it_connects_to_the_checked_address_and_holds_the_certificate_to_the_name(tmp_path):
    needs("openssl")
    pem, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    command = (
        "openssl req -x509 -newkey ed25519 -nodes -subj /CN=t -addext subjectAltName=DNS:localhost"
    )
    subprocess.run([*command.split(), "-out", pem, "-keyout", key], check=True, capture_output=True)
    (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(pem, key)
    with Site(tls) as secure:
        secure.serve("/", b"hello")
        port, trusting = secure.server_port, {"NODE_EXTRA_CA_CERTS": str(pem)}
        page = await download(f"https://localhost:{port}/", ["127.0.0.1"], trusting)
        assert (page.data, secure.visits[0][1]["host"]) == (b"hello", f"localhost:{port}")
        with pytest.raises(ToolError, match="mismatch"):
            await download(f"https://other.localhost:{port}/", ["127.0.0.1"], trusting)


def test_a_failure_of_the_reading_model_is_an_error(roost, model, site):
    model.asides[web_fetch.INSTRUCTIONS] = fail(400, "invalid_request_error", "No such thing")
    url = site.serve("/", b"raw page", content_type="text/plain")
    (result,) = roost.perform(fetch(url), flags=NAMING_THE_HOST)
    assert result["is_error"] and "raw page" not in result["content"]


async def test_a_local_address_needs_a_person_unless_a_rule_names_it(roost, model, site):
    url = site.serve("/admin", b"hello", content_type="text/plain")
    roost.env["IS_SANDBOX"] = "1"
    bypass = ("--permission-mode", "bypassPermissions")
    (refused,) = await asyncio.to_thread(lambda: roost.perform(fetch(url), flags=bypass))
    assert "private or local" in refused["content"]

    model.will(fetch(url), say("Left alone."))
    async with roost.open("go", "--allowedTools", "WebFetch") as me:
        await me.see("private")
        assert site.visits == []
        await me.answer("Fetch from 127.0.0.1?", "y")
        await me.see("Left alone.")
    assert len(site.visits) == 1


@pytest.mark.parametrize(
    "host",
    [
        "localhost",
        "app.localhost.",
        "127.0.0.1",
        "127.1",
        "0x7f000001",
        "2130706433",
        "0.0.0.0",
        "10.1.2.3",
        "192.168.0.1",
        "172.16.0.1",
        "169.254.169.254",
        "100.100.100.200",
        "168.63.129.16",
        "224.0.0.1",
        "::1",
        "::",
        "fe80::1",
        "fd00:ec2::254",
        "::ffff:10.0.0.1",
        "64:ff9b::a9fe:a9fe",
        "2002:7f00:1::",
    ],
)
def test_private_addresses_are_known_in_every_spelling(host):
    assert is_private(host)
    with pytest.raises(ToolError, match="private or local"):
        check_socket_url("wss://example.test/", (host,))


def test_urls_are_upgraded_and_ambiguous_ones_refused():
    assert not any(map(is_private, ("example.test", "8.8.8.8", "2606:4700::1111", "notlocalhost")))
    assert upgraded("http://example.test:80/a?b#c") == "https://example.test/a?b"
    assert upgraded("http://localhost:3000/") == "http://localhost:3000/"
    for url in (
        "file:///etc/passwd",
        "example.test",
        "https://good.test@evil.test/",
        "https://good.test\\.evil.test/",
        "https://good.test:port/",
        "https://[::1/",
        "https://good.test/\nx",
    ):
        with pytest.raises(ToolError):
            upgraded(url)


def searched(content):
    found = {"type": "web_search_tool_result", "tool_use_id": "srvtoolu_1", "content": content}
    return {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {}}, found


def test_searches_give_links_are_billed_and_are_capped(roost, model):
    page = {"type": "web_search_result", "url": "https://a.test/", "title": "A"}
    page["encrypted_content"] = "opaque"
    one_search = {"server_tool_use": {"web_search_requests": 1}}
    replies = [
        reply(*searched([page]), stop="pause_turn", usage=one_search),
        reply(text("A has it.")),
        reply(*searched({"type": "web_search_tool_result_error", "error_code": "unavailable"})),
    ]
    model.asides[web_search.INSTRUCTIONS] = lambda request: replies.pop(0)
    roost.env["CLAUDE_CODE_MAX_WEB_SEARCHES_PER_SESSION"] = "2"
    search = call("WebSearch", query="roost", allowed_domains=["a.test"])
    model.will(search, search, search, say("Done."))

    (usage,) = roost.result("--allowedTools", "WebSearch")["modelUsage"].values()

    found, failed, capped = model.last.results
    assert found["content"] == "- A: https://a.test/\n\nA has it."
    assert failed["is_error"] and "unavailable" in failed["content"]
    assert "is_error" not in capped and "used its 2 web searches" in capped["content"]
    first, resumed, _ = (r.body for r in model.aside_requests if "tools" in r.body)
    assert first["tools"][0] | {"max_uses": 8, "allowed_domains": ["a.test"]} == first["tools"][0]
    assert json.dumps(page) in json.dumps(resumed["messages"])
    assert usage["webSearchRequests"] == 1 and usage["costUSD"] > 0.01
