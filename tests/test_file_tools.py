import asyncio
import base64
import io
import os
import random
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pypdf import PdfReader, PdfWriter

from roost.app.tools import drafting
from roost.app.tools.diffs import diff_of
from tests.kit import call, reply, use
from tests.kit.machine import KEY


def texts(results):
    return [result["content"] for result in results]


def attachment(result):
    source = result["content"][1]["source"]
    return source["media_type"], io.BytesIO(base64.b64decode(source["data"]))


def edit(old, new, path="a.txt", **more):
    return call("Edit", file_path=path, old_string=old, new_string=new, **more)


def read(path="a.txt", **more):
    return call("Read", file_path=path, **more)


def write(content, path="a.txt"):
    return call("Write", file_path=path, content=content)


def test_read_numbers_lines_and_tells_its_edge_cases_apart(roost, repo):
    repo.write("a.txt", "one\r\ntwo\x0cstill two\nthree")
    repo.write("empty", "")
    whole, again, part, past, empty, home = texts(
        roost.perform(
            read(),
            read(),
            read(offset=2, limit=1),
            read(offset=9),
            read("empty"),
            read("~/project/a.txt", offset=3),
        )
    )
    assert whole == "1\tone\n2\ttwo\x0cstill two\n3\tthree"
    assert (part, home) == ("2\ttwo\x0cstill two", "3\tthree")
    assert "unchanged" in again and "only 3 lines" in past and "empty" in empty


def test_what_is_not_a_text_file_is_named_and_nothing_hangs(roost, repo):
    os.mkfifo(repo / "pipe")
    repo.write("program", b"\x7fELF\0\0\1")
    repo.write("readme.md", "")
    results = roost.perform(*map(read, [".", "pipe", "program", "readme.m", "a\0b"]))
    for result, cause in zip(
        results, ["directory", "pipe", "binary", "Did you mean readme.md", "null byte"], strict=True
    ):
        assert result["is_error"] and cause in result["content"]


def test_a_two_gigabyte_file_is_paged_and_never_loaded(roost, repo):
    with (repo / "a.txt").open("wb") as file:
        file.write(b"".join(b"log line %d\n" % n for n in range(1, 200_001)))
        file.truncate(2 << 30)
    steps = (
        read(),
        read(offset=150_000, limit=1),
        read(limit=100_000),
        read(offset=200_001),
        edit("log", "x"),
    )
    page, middle, too_many, too_wide, change = texts(roost.perform(*steps))
    assert page.startswith("1\tlog line 1\n") and "PARTIAL view" in page and len(page) < 110_000
    assert middle == "150000\tlog line 150000"
    assert "over the limit" in too_many and "Line 200001 is over the limit" in too_wide
    assert "2,048 MiB" in change
    assert max(path.stat().st_size for path in roost.paths.projects.rglob("*")) < 1 << 20


def test_images_are_known_by_their_bytes_and_shrunk(roost, model, repo):
    Image.new("RGB", (3000, 1500), "red").save(repo / "wide.txt", "PNG")
    Image.frombytes("RGB", (700, 700), random.Random(1).randbytes(700 * 700 * 3)).save(
        repo / "noise.png"
    )
    repo.write("broken.png", b"\x89PNG\r\n\x1a\n and no more")
    wide, noise, broken = roost.perform(read("wide.txt"), read("noise.png"), read("broken.png"))
    assert Image.open(attachment(wide)[1]).size == (2000, 1000)
    assert attachment(noise)[0] == "image/jpeg"
    assert broken["is_error"] and "damaged" in broken["content"]
    assert roost.logs[0].stat().st_size < 50_000
    assert roost.perform(flags=("-c",))[1]["content"] == noise["content"]


def test_a_long_pdf_is_read_by_pages(roost, repo):
    writer = PdfWriter()
    for number in range(1, 31):
        writer.add_blank_page(100 + number, 100)
    writer.write(repo / "a.pdf")
    unasked, too_many, some = roost.perform(
        read("a.pdf"), read("a.pdf", pages="1-25"), read("a.pdf", pages="4-5")
    )
    assert "30 pages" in unasked["content"] and too_many["is_error"]
    assert [page.mediabox.width for page in PdfReader(attachment(some)[1]).pages] == [104, 105]


def test_a_notebook_comes_with_its_outputs(roost, repo):
    cell = {
        "cell_type": "code",
        "id": "c1",
        "source": ["print(", "6 * 7)"],
        "outputs": [{"text": ["42\n"]}],
    }
    repo.write("a.ipynb", {"cells": [cell]})
    assert roost.use("Read", file_path="a.ipynb") == "[code cell c1]\nprint(6 * 7)\n[output]\n42\n"


def test_bad_input_is_an_error_that_spares_the_other_calls(roost, repo):
    repo.write("a.txt", "x")
    calls = (
        use("Read"),
        use("Nope"),
        use("Read", file_path="a.txt", limt=1),
        use("Read", file_path="a.txt"),
    )
    missing, unknown, typo, fine = texts(roost.perform(reply(*calls)))
    assert "file_path" in missing and "no tool named Nope" in unknown and "limt" in typo
    assert fine == "1\tx"


def test_calls_in_one_reply_take_effect_in_order(roost):
    calls = [
        use("Write", file_path="a", content="1"),
        use("Read", file_path="a"),
        use("Bash", command="echo 2 > a"),
        use("Read", file_path="a"),
    ]
    assert texts(roost.perform(reply(*calls)))[1::2] == ["1\t1", "1\t2"]


def test_edit_needs_exactly_one_literal_match(roost, repo):
    repo.write("a.txt", "a.c a.c “abc”  \n")
    steps = edit("a.c", "x"), edit("a+c", "x"), edit("a.c", r"\1", replace_all=True)
    several, none, every = texts(roost.perform(*steps))
    assert "occurs 2 times" in several and "not in a.txt" in none and "2 replacements" in every
    assert repo.read("a.txt") == "\\1 \\1 “abc”  \n"


@pytest.mark.parametrize(
    "encode",
    [
        str.encode,
        lambda s: s.encode("utf-8-sig"),
        lambda s: s.replace("\n", "\r\n").encode(),
        lambda s: ("\ufeff" + s.replace("\n", "\r\n")).encode("utf-16-le"),
        lambda s: ("\ufeff" + s).encode("utf-16-be"),
        lambda s: s.replace("end\n", "end\r\n").encode(),
        lambda s: s.rstrip("\n").encode(),
    ],
)
def test_edit_keeps_a_files_encoding_and_line_endings(roost, repo, encode):
    path = repo.write("a.txt", encode("café\ntwo\nend\n"))
    shown, _ = texts(roost.perform(read(), edit("café\ntwo", "thé\nnew\ntwo")))
    assert shown == "1\tcafé\n2\ttwo\n3\tend"
    assert path.read_bytes() == encode("thé\nnew\ntwo\nend\n")


def test_a_large_file_is_edited_by_the_same_rules(roost, repo):
    filler = "\ufeff" + "café\r\n" * 200_000
    path = repo.write("a.txt", f"{filler}old\r\n".encode())
    _, unclear, done = texts(roost.perform(read(limit=1), edit("café", "thé"), edit("old", "a\nb")))
    assert unclear.startswith("old_string occurs 200000 times") and "1 replacement" in done
    assert path.read_bytes() == f"{filler}a\r\nb\r\n".encode()


async def test_an_interrupt_calls_off_a_large_edit_that_is_not_yet_saved(
    roost, model, repo, monkeypatch
):
    began = threading.Event()

    async def never_done(*_, **__):
        began.set()
        await asyncio.Future()

    monkeypatch.setattr(drafting, "run_isolated", never_done)
    repo.write("a.txt", "old\n" + "filler\n" * 200_000)
    model.will(read(limit=1), edit("old", "new"))
    async with roost.open("go", "--permission-mode", "acceptEdits") as me:
        await me.until(began.is_set)
        await me.see("to interrupt")
        await me.press("escape")
        await me.see("a.txt is as it was")
    assert repo.read("a.txt").startswith("old")


def test_a_file_in_another_encoding_can_be_read_but_not_corrupted(roost, repo):
    path = repo.write("a.txt", "café x".encode("latin-1"))
    shown, edited, written = texts(roost.perform(read(), edit("x", "y"), write("y")))
    assert (
        shown.startswith("1\tcaf\ufffd x\n")
        and "not valid utf-8" in shown
        and "not valid utf-8" in edited
        and "not valid utf-8" in written
    )
    assert path.read_bytes() == "café x".encode("latin-1")


def test_writing_keeps_modes_and_links_and_new_files_follow_the_umask(roost, model, repo):
    repo.write("run.sh", "old").chmod(0o751)
    (repo / "link").symlink_to("run.sh")
    model.will(edit("old", "new", "link"), write("a\r\nb\n", "new/deep/file"), reply())
    roost.run("-p", "go", "--permission-mode", "acceptEdits", umask=0o027)
    assert (repo / "link").is_symlink() and repo.read("run.sh") == "new"
    assert repo.read("new/deep/file") == "a\r\nb\n"
    assert [
        (repo / name).stat().st_mode & 0o777 for name in ("run.sh", "new", "new/deep/file")
    ] == [0o751, 0o750, 0o640]
    assert sorted(os.listdir(repo.path)) == [".git", "link", "new", "run.sh"]


def test_a_read_only_file_is_left_alone(roost, repo):
    repo.write("a.txt", "old").chmod(0o444)
    roost.env["CLAUDE_CODE_PERFORCE_MODE"] = "1"
    assert "p4 edit a.txt" in roost.use(
        "Edit", file_path="a.txt", old_string="old", new_string="new"
    )


def test_write_replaces_only_what_has_been_read_in_full_and_is_unchanged(roost, repo):
    repo.write("a.txt", "one\ntwo\n")
    results = roost.perform(
        write("unread"),
        read(limit=1),
        write("half read"),
        read(offset=2),
        write("read in two pages"),
        call("Bash", command="echo more >> a.txt"),
        write("stale"),
        call("Bash", command="cat a.txt"),
        write("final"),
    )
    assert [results[i].get("is_error", False) for i in (0, 2, 4, 6, 8)] == [
        True,
        True,
        False,
        True,
        False,
    ]
    assert repo.read("a.txt") == "final"


def test_older_models_must_look_before_they_edit(roost, repo):
    repo.write("a.txt", "old\n")
    steps = (
        edit("old", "new"),
        call("Bash", command="head a.txt | cat"),
        edit("old", "new"),
        call("Bash", command="sed -n '1,5p' a.txt"),
        edit("old", "new"),
    )
    results = roost.perform(
        *steps, flags=("--model", "claude-opus-4-6", "--allowedTools", "Bash Edit")
    )
    assert [result.get("is_error", False) for result in results[::2]] == [True, True, False]


def test_an_edit_to_a_changed_file_goes_ahead_only_if_it_still_fits(roost, repo):
    repo.write("a.txt", "one\ntwo\n")
    steps = read(), call("Bash", command="echo two >> a.txt"), edit("two", "2"), edit("one", "1")
    ambiguous, clear = texts(roost.perform(*steps))[2:]
    assert "Read it again" in ambiguous and "other changes" in clear
    assert repo.read("a.txt") == "1\ntwo\ntwo\n"


def test_the_key_is_masked_and_the_mask_never_overwrites_it(roost, model, repo):
    repo.write(".env", f"KEY={KEY}\nA=1\n")

    line = "KEY=[credential hidden by Roost]"
    copies = write(line, ".env"), write(line, "copy"), call("Bash", command=f"echo '{line}' >.env")
    edits = edit(line, "KEY=", ".env"), edit("A=1", "A=2", ".env")
    shown, *refusals, _ = roost.perform(read(".env"), *copies, *edits)
    assert line in shown["content"] and all("a real key" in each["content"] for each in refusals)
    assert repo.read(".env") == f"KEY={KEY}\nA=2\n" and not (repo / "copy").exists()
    assert KEY not in roost.logs[0].read_text() and KEY.encode() not in model.last.data


@given(*[st.lists(st.sampled_from("abc"), max_size=30)] * 2)
def test_the_diff_that_i_approve_turns_the_old_text_into_the_new(old, new):
    patched = list(old)
    for hunk in reversed(diff_of("a", *("".join(f"{x}\n" for x in t) for t in (old, new))).hunks):
        before, after = ([line[1:] for line in hunk.lines if line[0] != sign] for sign in "+-")
        span = slice(hunk.old_start - 1, hunk.old_start - 1 + len(before))
        assert patched[span] == before and new[hunk.new_start - 1 :][: len(after)] == after
        patched[span] = after
    assert patched == new
