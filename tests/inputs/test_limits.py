"""Past a limit, Roost stops reading and says which limit it was."""

import os
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from roost.app.config.files import DEEPEST, LARGEST_JSON, BrokenFile, read_object
from roost.app.config.launch import Flags, Launch
from roost.app.config.line_mode import line_manner
from roost.app.extensions import documents
from roost.app.extensions.documents import Found, read_document
from tests.kit import say
from tests.kit.folder import Folder


def nested(levels):
    return '{"a":' * levels + "1" + "}" * levels


def test_json_is_limited_in_size_and_depth_and_is_never_a_pipe_or_device(tmp_path):
    folder = Folder(tmp_path)
    assert read_object(folder.write("a", nested(DEEPEST).ljust(LARGEST_JSON)))
    os.mkfifo(folder / "pipe")
    (folder / "device").symlink_to("/dev/zero")
    for path, cause in {
        folder.write("large", "{}".ljust(LARGEST_JSON + 1)): "over the limit of 2 MiB",
        folder.write("deep", nested(DEEPEST + 1)): "deeper than the limit of 100",
        folder.write("deeper", nested(100_000)): "deeper than the limit of 100",
        folder / "pipe": "not a regular file",
        folder / "device": "not a regular file",
    }.items():
        with pytest.raises(BrokenFile, match=cause):
            read_object(path)


def test_a_pipe_in_place_of_my_settings_does_not_hang_the_start(tmp_path):
    os.mkfifo(Folder(tmp_path / ".roost") / "settings.json")
    launch = Launch.of(tmp_path, {"HOME": str(tmp_path)}, Flags(), interactive=True)
    assert line_manner(launch, has_flag=False) is None


def test_yaml_aliases_work_but_cannot_multiply_without_end(tmp_path):
    def read(levels):
        lines = (f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(levels))
        return read_document(Folder(tmp_path).write("a.md", f"---\na0: &a0 x\n{''.join(lines)}---"))

    assert read(1).meta["a1"] == ["x"] * 9
    assert "aliases written out, it is over the limit of 64 KiB" in read(30).problem


def test_a_folder_with_too_many_entries_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(documents, "_MOST_ENTRIES", 3)
    for name in ("a.md", "more/b.md", "more/c.md"):
        Folder(tmp_path).write(name, "")
    found = Found()
    assert [path.name for path in found.markdown_files(tmp_path)] == ["a.md"]
    assert "over the limit of 3 entries" in found.problems[0]


def test_unclosed_markup_and_an_endless_key_helper_do_not_hold_the_worker(roost, model, repo):
    repo.write("CLAUDE.md", "a" + "`" * 50_001 + "\n<!--" * 50_000)
    model.will(say("OK."))
    assert roost.run("-p", "go").stdout == "OK.\n"
    del roost.env["ANTHROPIC_API_KEY"]
    refused = roost.run("-p", "go", "--settings", '{"apiKeyHelper": "yes"}')
    assert "apiKeyHelper printed over the limit of 64 KiB" in refused.stderr


@pytest.mark.parametrize(("status", "said"), [(200, "limit of 64 MiB"), (400, "API error 400")])
def test_a_server_that_sends_one_endless_line_is_cut_off(roost, status, said):
    class Endless(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["content-length"]))
            self.send_response(status)
            self.send_header("content-type", "text/event-stream")
            self.end_headers()
            with suppress(OSError):
                while True:
                    self.wfile.write(b"x" * (1 << 20))

    with HTTPServer(("127.0.0.1", 0), Endless) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        roost.env["ANTHROPIC_BASE_URL"] = f"http://127.0.0.1:{server.server_port}"
        done = roost.run("-p", "go")
        server.shutdown()
    assert done.returncode == 1 and said in done.stderr and len(done.stderr) < 5000
