import json
import shutil
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from roost.app.config import settings as settings_module
from roost.app.voice import microphone as capture
from roost.app.voice.microphone import CaptureFailed, open_microphone
from tests.kit.waiting import needs
from tests.voice.conftest import held

FILES = {"tokenizer.json": b"{}", "model.bin": bytes(24_000_000)}


class Hub(BaseHTTPRequestHandler):
    """Serves one repository, and waits in the middle of its weights."""

    def do_HEAD(self):
        name = self.path.partition("?")[0].rpartition("/")[2]
        listed = [{"type": "file", "path": n, "size": len(b), "oid": n} for n, b in FILES.items()]
        about = {"id": "a/b", "sha": "1" * 40, "siblings": [{"rfilename": n} for n in FILES]}
        body = FILES.get(name) or json.dumps(listed if "/tree/" in self.path else about).encode()
        is_refused = self.server.is_broken and (self.command, name) == ("GET", "model.bin")
        self.send_response(403 if is_refused else 200)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", f"{len(body):064}")
        self.send_header("X-Repo-Commit", about["sha"])
        self.end_headers()
        return body

    def do_GET(self):
        body, half = self.do_HEAD(), len(FILES["model.bin"]) // 2
        self.wfile.write(body[:half])
        if body[half:] and not self.server.is_broken:
            self.server.go_on.wait()
        self.wfile.write(body[half:])

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(machine):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.go_on, server.is_broken = threading.Event(), False
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        machine.env["HF_ENDPOINT"] = f"http://127.0.0.1:{server.server_port}"
        yield server
        server.go_on.set()
        server.shutdown()


async def test_the_model_is_downloaded_once_i_agree(roost, home, will_say, hub):
    home.write(".roost/settings.json", json.dumps({"language": "Klingon"}))
    async with roost.open(size=(200, 24)) as me:
        hub.is_broken = True
        await me.ask("/voice tap")
        await me.see("openai/whisper-base is 24 MB")
        await me.answer("Download the speech model?", "y")
        await me.see("Could not download openai/whisper-base", "403")
        assert "voice" not in json.loads(home.read(".roost/settings.json"))

        hub.is_broken = False
        await me.press("enter")
        await me.answer("Download the speech model?", "y")
        await me.see("━━━─", "10 of 24 MB")
        hub.go_on.set()
        await me.see("Voice mode enabled (tap)", 'no language "Klingon"')
        assert (home / ".roost/models/openai--whisper-base/model.bin").stat().st_size == 24_000_000

        await me.ask("/voice")
        await me.see("Voice mode disabled.")
    saved = json.loads(home.read(".roost/settings.json"))
    assert saved == {"language": "Klingon", "voice": {"mode": "tap", "enabled": False}}


async def test_i_am_told_what_stands_in_the_way(roost, home, monkeypatch):
    home.write(".claude/settings.json", json.dumps({"voiceEnabled": True}))
    monkeypatch.setattr(settings_module, "MANAGED", home / "managed")
    async with roost.open(size=(240, 40)) as me:
        await me.see("hold space to speak")
        async with held(me):
            await me.see("The speech model is not here yet. /voice hold")
        assert me.prompt.text == ""

        monkeypatch.setitem(sys.modules, "faster_whisper", None)
        await me.ask("/voice hold")
        await me.see("needs Roost's voice extra", "pip install", "faster-whisper>=")
        home.write("managed/managed-settings.json", json.dumps({"voiceEnabled": False}))
        me.app.preferences.refresh()
        await me.press("enter")
        await me.see("disabled by your organization's policy")


async def test_a_key_of_my_own_replaces_space(roost, home, will_say, voice):
    voice()
    keys = [{"context": "Chat", "bindings": {"meta+k": "voice:pushToTalk"}}]
    home.write(".roost/keybindings.json", json.dumps({"bindings": keys}))
    async with roost.open(size=(200, 24)) as me:
        await me.see("hold alt+k to speak")
        async with held(me):
            await me.until(lambda: me.prompt.text == " " * 6)
        await me.press("alt+k")
        await me.see("key repeat off, use /voice tap")


@pytest.mark.parametrize("program", ["arecord", "rec"])
async def test_without_portaudio_another_recorder_serves(machine, microphone, monkeypatch, program):
    needs(program)
    monkeypatch.setitem(capture.RECORDERS, "PortAudio", ["/bin/sh", "-c", "exit 127"])
    folder = machine.home.write("bin/apt-get", "").parent
    (folder / "apt-get").chmod(0o755)
    env = machine.env | {"PATH": str(folder)}

    async def refusal(**more):
        with pytest.raises(CaptureFailed) as failure:
            async with open_microphone(env | more):
                pass
        return str(failure.value)

    assert "No audio recording tool found. Run: sudo apt-get install" in await refusal()
    assert "libsox-fmt-pulse" in await refusal(WSL_DISTRO_NAME="Ubuntu")
    (folder / program).symlink_to(shutil.which(program))
    async with open_microphone(env) as opened:
        assert len(await anext(opened.blocks())) == 2560
    microphone.unplug()
    assert "could not open an audio capture device" in (message := await refusal())
    assert "install" not in message
    refused = ["/bin/sh", "-c", "echo 'open: Permission denied' >&2"]
    monkeypatch.setitem(capture.RECORDERS, "PortAudio", refused)
    assert "Microphone access is denied" in await refusal()
