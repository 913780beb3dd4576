from tests.kit import say
from tests.kit.mcp import SERVERS, config, connected, flags
from tests.mcp.test_elicitation import ASK
from tests.test_snapshots import LOOKS, picture

__all__ = ["picture"]


@LOOKS
def test_servers(picture, roost, repo, home):
    roost.env["SERVERS"] = str(SERVERS)
    notes = {"command": "python3", "args": ["${SERVERS}/plain.py"]}
    home.write(".claude.json", config(notes=notes, tracker={"command": "tracker-mcp"}))

    async def story(me):
        await me.ask("/mcp")
        await me.see("connected · 12 tools", "failed", "Say it back")

    assert picture(story)


@LOOKS
def test_form(picture, model):
    model.will(ASK, say("Booked."))

    async def story(me):
        await connected(me)
        await me.ask("book a hotel")
        await me.be_asked("Book a hotel")

    assert picture(story, *flags())
