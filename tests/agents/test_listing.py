"""The list's own logic, without a screen."""

from pathlib import Path

import pytest
from msgspec.structs import replace

from roost.app.client.agents import words
from roost.app.client.agents.groups import Group, More, by_state, entries, key_of
from roost.app.client.agents.intent import BuiltIn, Names, ShellJob, Task, intent_of
from roost.app.client.agents.listing import Listing
from roost.app.client.agents.news import agents_hint, news_in
from roost.app.client.agents.peek import numbered_answer, written_answer
from roost.app.client.agents.places import Place, places_around
from roost.app.client.agents.presses import LeftArrowGuard, SecondPress
from roost.app.config.errors import RoostError
from roost.app.config.paths import Paths
from roost.app.desktop.layout import Layout
from roost.app.protocol.dialogs import Answer, Choice, Dialog, Field
from roost.app.protocol.topics.fleet import PullRequest, Row

PULL = PullRequest("https://example.com/shop/pull/12", "#12")


def row(name, state="done", directory="/home/me/shop", **more):
    return Row(name, name, directory, 0, state, name=name, **more)


def listing_of(*rows, height=None, **options):
    roster = {row.id: replace(row, order=place) for place, row in enumerate(rows)}
    listing = Listing(roster, Paths({"HOME": "/home/me"}), **options)
    listing.height = height
    listing.refresh()
    return listing, roster


def shown(listing):
    names = {Group: lambda e: e.title, More: lambda e: f"{e.hidden} more", Row: lambda e: e.name}
    return [names[type(entry)](entry) for entry in listing.entries]


def test_groups_come_in_order_of_need():
    listing, _ = listing_of(
        row("a", "stopped"),
        row("b", "working", pulls=(PULL,)),
        row("c", "blocked", directory="/srv/api"),
        row("d", pulls=(PULL,)),
        row("e", "working", is_pinned=True),
    )
    assert " ".join(shown(listing)) == (
        "Pinned e Ready for review d Needs input c Working b Completed a"
    )
    listing.is_by_directory = True
    listing.refresh()
    assert " ".join(shown(listing)) == "Pinned e /srv/api c ~/shop a b d"
    assert listing.nth_in_directory(2).name == "a"


def test_a_scope_keeps_only_the_sessions_started_under_it():
    rows = row("in", directory="/srv/api/v2"), row("out", directory="/srv/api-old")
    assert shown(listing_of(*rows, under=Path("/srv/api"))[0]) == ["Completed", "in"]


def test_finished_rows_fold_but_never_a_failure_or_the_selection():
    listing, _ = listing_of(*(row(f"r{n}") for n in range(20)), row("bad", "failed"), height=7)
    assert shown(listing) == ["Completed", "r0", "r1", "r2", "r3", "bad", "16 more"]
    listing.select("r15")
    assert "r15" in shown(listing)
    listing.move(9)
    listing.toggle()
    assert len(listing.entries) == 22


def test_the_selection_follows_its_row_and_then_passes_to_a_neighbour():
    listing, roster = listing_of(row("a", "working"), row("b", "working"), row("c"))
    listing.select("group Completed")
    listing.toggle()
    assert shown(listing) == ["Working", "a", "b", "Completed"]
    listing.select("a")
    roster["a"] = replace(roster["a"], state="stopped")
    listing.refresh()
    assert listing.row.name == "a"
    del roster["a"]
    listing.refresh()
    assert listing.row.name == "b"


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("s:blocked", "asks"),
        ("s:fail", "broke"),
        ("a:rev s:done", "review"),
        ("#12", "review"),
        ("#1", ""),
        (PULL.url + "/files", "review"),
        ("https://example.com/bug/7", "broke"),
        ("https://example.com/bug/", None),
        ("s:he said, fix it", None),
    ],
)
def test_filters(text, names):
    listing, _ = listing_of(
        row("asks", "blocked"),
        row("broke", "failed", prompt="see https://example.com/bug/7."),
        row("review", agent="reviewer", pulls=(PULL,)),
    )
    listing.narrow(text)
    found = " ".join(entry.name for entry in listing.entries if isinstance(entry, Row))
    assert (found if listing.filter else None) == names


def test_the_selected_row_stays_selected_when_it_stops_matching_the_filter():
    listing, roster = listing_of(row("one", "working"), row("two", "working"))
    listing.narrow("s:working")
    roster["one"] = replace(roster["one"], state="stopped")
    listing.refresh()
    assert listing.row.name == "one"
    listing.select("two")
    assert shown(listing) == ["Working", "two"]


NAMES = Names(
    {"reviewer": "", "api": ""}, {"go": ""}, {"api": Place("/a", ""), "web": Place("/w", "")}
)


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("fix the build", Task("fix the build")),
        ("reviewer read the diff", Task("read the diff", "reviewer")),
        ("read @notes.md @web with @reviewer", Task("read @notes.md with", "reviewer", "/w")),
        ("@api check it", Task("check it", "api")),
        ("mail me@web today", Task("mail me@web today")),
        ("/go", Task("/go")),
        ("/etc/hosts is wrong", Task("/etc/hosts is wrong")),
        ("! make test", ShellJob("make test")),
        ("/model sonnet", BuiltIn("/model", "sonnet")),
    ],
)
def test_what_the_input_asks_for(text, intent):
    assert intent_of(text, NAMES, {"/model"}) == intent


@pytest.mark.parametrize(
    ("text", "error"), [("fix", "Too short"), ("@web ok", "Too short"), ("/nope", "Unknown")]
)
def test_input_that_starts_nothing(text, error):
    with pytest.raises(RoostError, match=error):
        intent_of(text, NAMES, ())


def test_places_are_repositories_below_worktrees_inside_and_folders_with_rows(repo, home):
    repo.git("commit", "--allow-empty", "-m", "Start")
    repo.git("worktree", "add", "-b", "topic", "trees/one")
    repo.git("worktree", "add", "../outside")
    repo.git("init", "inner")
    repo.git("init", "with space")
    places = places_around(repo.path, [str(home.path)])
    assert {name: place.detail for name, place in places.items()} == {
        "home": "has sessions",
        "one": "worktree on topic",
        "inner": "repository",
    }


def test_a_second_press_must_be_soon_and_at_the_same_row():
    second = SecondPress(2)
    presses = [("a", 10), ("b", 10.5), ("b", 13), ("b", 14), ("b", 14.1)]
    assert [second.confirms(*press) for press in presses] == [False, False, False, True, False]
    assert second.cancel(14.2) and not second.confirms("b", 14.3)


@pytest.mark.parametrize(
    ("times", "verdicts"),
    [
        ([102.1], "leave"),
        ([100.5, 100.9, 101.6], "ask ignore leave"),
        ([101.9, 102.5, 103], "ask ignore leave"),
    ],
)
def test_left_is_wary_just_after_the_prompt_was_emptied(times, verdicts):
    guard = LeftArrowGuard()
    assert [guard.press(now, emptied_at=100) for now in times] == verdicts.split()


def test_words_never_approve_and_a_digit_never_skips_a_field():
    yes, no = Choice("yes", "Yes", "confirm:yes", True), Choice("no", "No", "confirm:no", True)
    assert written_answer(Dialog("Run?", (), (yes, no), "no"), "yes") == Answer("no", "yes")
    other = Choice("other", "Other", fields=(Field("text", "Answer"),))
    question = Dialog("Which?", (), (Choice("a", "A"), other), "no")
    assert written_answer(question, "B") == Answer("other", values={"text": "B"})
    assert [numbered_answer(question, n) for n in (1, 2)] == [Answer("a"), None]


def test_a_row_says_what_matters_most():
    pulls = (
        replace(PULL, state="merged"),
        replace(PULL, state="ready"),
        replace(PULL, state="failing"),
    )
    assert words.pulls_label(row("a", pulls=pulls)) == ("3 PRs", "warning")
    assert words.summary(row("a", "failed"), with_state=False) == (("Failed", "error"),)
    assert words.age(row("a", ended=300), now=9999) == "5m"
    assert [agents_hint(n, 2)[0] for n in (0, 1, 100)] == ["2 done", "1 agent", "99+ agents"]
    changes = [(row("a", "working"), row("a", state)) for state in ("stopped", "failed")]
    assert [news.headline for news in news_in([*changes, (None, row("b"))])] == ["a failed"]


@pytest.mark.parametrize(
    ("width", "focus", "slots"),
    [
        (80, "main", "main"),
        (120, "list", "list main"),
        (120, "side", "main side"),
        (200, "main", "list main side"),
    ],
)
def test_the_layout_follows_the_terminal(width, focus, slots):
    widths = Layout(list_share=9, side_share=-1).widths(width, ("list", "main", "side"), focus)
    assert (list(widths), sum(widths.values())) == (slots.split(), width)
    assert min(widths.values()) >= 28


def test_work_to_land_and_the_latest_result_are_the_last_to_fold():
    rows = [row(f"r{n}", order=n) for n in range(8)]
    rows += row("late", order=8, ended=5), row("unlanded", order=9, files_to_land=1)
    listed = entries(by_state(rows), 4, ())
    assert [*map(key_of, listed[1:])] == ["r0", "late", "unlanded", "more"]
