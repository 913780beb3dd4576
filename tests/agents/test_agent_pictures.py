"""Pictures of the list. `make snapshots` accepts changes; look at them first."""

import time

from roost.app.client.opening import TheList
from roost.app.desktop.app import Desktop
from roost.app.protocol.dialogs import Choice, Code, Dialog
from roost.app.protocol.events import Question
from roost.app.protocol.topics.fleet import PullRequest, RosterChanged, Row
from tests.kit.lister import Lister
from tests.test_snapshots import LOOKS

ASKED = Dialog(
    "Run this command?", (Code("uv lock"),), (Choice("y", "Yes"), Choice("n", "No")), "n"
)
PULL = PullRequest("https://example.com/pull/212", "#212", "ready")
ROWS = {
    "release-notes": ("done", "Drafted the notes for 2.4", {"is_pinned": True, "colour": "blue"}),
    "docs-typos": ("done", "Fixed nine typos in the manual", {"pulls": (PULL,)}),
    "bump-deps": ("blocked", ASKED.title, {"question": Question(1, ASKED, None)}),
    "csv-export": ("working", "Writing the exporter's tests", {}),
    "old-api": ("failed", "The model's server refused the request", {"is_loaded": False}),
    **{f"chore-{n}": ("done", "Nothing needed changing", {"is_loaded": False}) for n in range(30)},
}


@LOOKS
def test_list_and_peek(fleet, home, repo, snap_compare, theme, size):
    home.write(".roost/settings.json", {"theme": theme, "prefersReducedMotion": True})
    began = time.time() - 7230
    rows = [
        Row(
            name,
            name,
            str(repo.path),
            began,
            state,
            name=name,
            summary=summary,
            order=place,
            **more,
        )
        for place, (name, (state, summary, fields)) in enumerate(ROWS.items())
        for more in [{"is_loaded": True, "cost": 0.42} | fields]
    ]

    async def story(pilot):
        me = Lister(pilot)
        await me.in_list()
        me.app.main.deck.is_zoomed = True
        me.view.roster._apply("", RosterChanged(tuple(rows)))
        await me.select("bump-deps")
        await me.press("space")
        await me.see("1. Yes")

    assert snap_compare(Desktop(fleet.launch(), TheList()), terminal_size=size, run_before=story)
