"""What holds for any input to the log reader, the stream reader and the rule parser."""

import json
import re
from contextlib import closing, suppress
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from roost.app.config.settings import RuleText
from roost.app.engine.log import Log
from roost.app.model.failures import ModelError
from roost.app.model.stream import CUT_OFF, ReplyReader
from roost.app.model.table import Model
from roost.app.permissions.patterns import matches_wildcard, matches_words, path_patterns
from roost.app.permissions.rulebook import Rulebook
from roost.app.permissions.rules import doubts_about, parse_rules
from roost.app.protocol.events import decode_event
from roost.app.protocol.records import Prompted
from tests.kit.fake_model import events_of
from tests.kit.script import text, use

WORDS = st.text('a é語🙂"\\\n\r\u2028\0', min_size=1, max_size=12).filter(str.strip)
SCALARS = st.sampled_from([None, True, -1, 2**70, 1.5, "", "text", [], [1], {}, {"type": "x"}])
JUNK = st.sampled_from(
    [b"", b"\0" * 9, b"\xff\xfe", b"[]", b"7", b"{}", b'{"type":"prompt.sent"}', b"<<<<<<< HEAD"]
) | st.just(b'{"type":"later","id":1,"x":' + b"[" * 100_000)


def strings(*parts, longest=8):
    return st.lists(st.sampled_from(parts), max_size=longest).map("".join)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("logs") / "session.jsonl"


def prompts_in(path, *more):
    """What the log gives when it is opened, after which `more` is appended."""
    with closing(Log(path, create=not path.exists())) as log:
        found = [record.text for record in log.load()]
        for words in more:
            log.append(Prompted(words))
        assert [decode_event(line).text for line in log.page().records] == [*found, *more]
    return found


@given(st.lists(WORDS, min_size=1, max_size=6), st.integers(0, 600), st.data())
def test_a_log_cut_anywhere_and_littered_gives_every_whole_record(path, prompts, cut, data):
    path.unlink(missing_ok=True)
    prompts_in(path, *prompts)
    whole = path.read_bytes()
    kept = prompts[: whole[: cut + 1].count(b"\n")]
    lines = whole[:cut].split(b"\n")
    for junk in data.draw(st.lists(JUNK, max_size=3)):
        lines.insert(data.draw(st.integers(0, 7)), junk)
    start, ending = data.draw(st.sampled_from([(b"", b"\n"), (b"\xef\xbb\xbf", b"\r\n")]))
    path.write_bytes(start + ending.join(lines))

    assert prompts_in(path, "next") == kept
    assert prompts_in(path) == [*kept, "next"]


@given(st.lists(st.none() | st.integers(0, 9), max_size=10))
def test_after_any_rewinds_a_log_gives_the_branch_that_i_am_on(path, steps):
    path.unlink(missing_ok=True)
    with closing(Log(path, create=True)) as log:
        branch = []
        for number, back_to in enumerate(steps):
            after = None
            if back_to is not None and branch[:back_to]:
                branch = branch[:back_to]
                after = branch[-1].id
            log.append(record := Prompted(str(number)), after=after)
            branch.append(record)
            assert [*log.load()] == branch


BLOCKS = st.lists(
    st.builds(text, WORDS) | WORDS.map(lambda words: use("Bash", command=words) | {"id": "t"}),
    min_size=1,
    max_size=4,
)


def stream_of(blocks):
    return [
        {"type": "message_start", "message": {"usage": {"input_tokens": 9}}},
        *(event for index, block in enumerate(blocks) for event in events_of(index, block, 3)),
        {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {}},
        {"type": "message_stop"},
    ]


def bytes_of(events, start="data: ", end="\n\n"):
    return "".join(start + json.dumps(event, ensure_ascii=False) + end for event in events).encode()


def read(*chunks):
    shown = []
    reader = ReplyReader(Model("any"), lambda *said: shown.append(said[-1]), lambda _: None)
    for chunk in chunks:
        reader.feed(chunk)
    return reader.reply(), "".join(shown)


@given(
    BLOCKS,
    st.sampled_from(["data: ", "data:", ": ping\nevent: any\ndata: ", "data:\n\ndata: "]),
    st.sampled_from(["\n\n", "\r\n\r\n"]),
    st.data(),
)
def test_any_chunking_gives_the_same_reply_and_any_cut_only_whole_blocks(blocks, start, end, data):
    whole = bytes_of(stream_of(blocks), start, end)
    cuts = sorted(data.draw(st.lists(st.integers(0, len(whole) - len(end)), min_size=1)))
    reply, shown = read(*(whole[slice(*span)] for span in pairwise([0, *cuts, None])))
    assert (reply.content, reply.stop_reason, shown) == (blocks, "tool_use", reply.text)

    partial, _ = read(whole[: cuts[-1]])
    assert (partial.content, partial.stop_reason) == (blocks[: len(partial.content)], CUT_OFF)


def fields_of(value):
    for key, inner in value.items():
        yield value, key
        yield from fields_of(inner) if isinstance(inner, dict) else ()


@given(BLOCKS, st.integers(0, 999), SCALARS | st.just(...))
def test_a_server_that_gets_any_field_wrong_causes_no_internal_error(blocks, which, wrong):
    events = json.loads(json.dumps(stream_of(blocks)))
    fields = [field for event in events for field in fields_of(event)]
    holder, key = fields[which % len(fields)]
    holder.pop(key) if wrong is ... else holder.update({key: wrong})
    with suppress(ModelError):
        reply, _ = read(bytes_of(events))
        assert isinstance(reply.stop_reason, str) and isinstance(reply.spend.usage.sent, int)
        for block in reply.content:
            if block["type"] == "tool_use":
                assert [type(block[key]) for key in ("id", "name", "input")] == [str, str, dict]


TOOLS = st.sampled_from(["Bash", "Read", "Edit", "WebFetch", "Task", "mcp__a", "mcp__a__*", "*"])
SPECIFIERS = strings(*"ab*?/~.:()[]!\\#^- \n\0é", "**", "..", "domain:", "[b-a]")
RULES = st.builds("{}({})".format, TOOLS, SPECIFIERS) | TOOLS | SPECIFIERS
PATHS = strings("a", "b", "A", "/", ".a", "[", " ").map(lambda rest: f"/project/a{rest}")


def book_of(behavior, *texts):
    rules, warnings = parse_rules(RuleText(behavior, each, "test") for each in texts)
    assert len(rules) + len(warnings) == len(texts)
    return Rulebook(rules, Path("/project"), Path("/home"))


@given(st.sampled_from(["allow", "ask", "deny"]), RULES, PATHS)
def test_any_text_is_a_warning_or_a_rule_that_reads_back_and_can_be_asked(behavior, given, path):
    book = book_of(behavior, given)
    assert book_of(behavior, *(rule.text for rule in book.rules)).rules == book.rules
    assert len([*doubts_about(book.rules, ["Bash"])]) <= len(book.rules)
    found = [book.for_path(behavior, "Read", path), *book.for_command(path)]
    assert {*found} <= {None, *book.rules}


@given(strings("a", "b", "*", "**", "/", "?", "[ab]", "[!a]", "\\[", " ", "."), PATHS)
def test_a_path_rule_skips_no_match_and_denies_all_that_it_would_allow(specifier, path):
    places = {"root": Path("/project"), "anchor": Path("/project"), "home": Path("/home")}
    for pattern in path_patterns(specifier, restricts=False, **places):
        assert pattern.clue in path or not pattern.matches(path)
    if book_of("allow", f"Read({specifier})").for_path("allow", "Read", path):
        assert book_of("deny", f"Read({specifier})").for_path("deny", "Read", path)


@given(strings("a", "b", " ", "*", ":*"), strings("a", "b", " ", ":"))
def test_a_command_rule_matches_as_its_stars_say(pattern, command):
    pattern, command = (" ".join(each.split()) for each in (pattern, command))
    slowly = re.fullmatch(".*".join(map(re.escape, pattern.split("*"))), command)
    assert matches_wildcard(pattern, command) == bool(slowly)
    if pattern not in ("", "*"):
        found = book_of("deny", f"Bash({pattern})").for_command(command)
        assert bool(found) == matches_words(pattern, command)
