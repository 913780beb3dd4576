import asyncio

from tests.kit import call, say
from tests.kit.hosts import THEIR_KEY, ssh_between
from tests.kit.service import watching


async def test_a_session_outlasts_a_link_cut_in_mid_stream(roost, devbox, model, tmp_path):
    roost.env |= {"LAPTOP_SECRET": "mine", "ANTHROPIC_AUTH_TOKEN": "mine"}
    model.will(
        first := say("First half, second half.", chunk=12, hold_at="second"),
        call("Bash", command='touch "made-$LAPTOP_SECRET$ANTHROPIC_AUTH_TOKEN-there"'),
        say("Made it."),
    )
    with ssh_between(roost, devbox, tmp_path / "ssh") as cable, watching(devbox) as there:
        added = await asyncio.to_thread(roost.run, "host", "add", "devbox", "--dir", "~/project")
        assert added.stdout.startswith("Added devbox, which has Roost"), added.stderr
        async with roost.open_list(size=(96, 30)) as me:
            await me.ask("@devbox write slowly")
            row = await me.row_is("write slowly", host="devbox", directory=str(devbox.directory))
            await me.see("@devbox")
            await me.press("right")
            await me.see("First half,")

            cable.cut()
            await me.see("Reconnecting to devbox")
            await me.row_is("write slowly", is_offline=True, state="working")
            await me.ask("now make a file")
            await me.until(lambda: "devbox" in me.screen and me.prompt.text == "now make a file")
            first.release()
            await asyncio.to_thread(there.sees, row, state="done")

            cable.mend()
            await me.see("First half, second half.", "Connected again, after this:")
            await me.row_is("write slowly", is_offline=False, state="done")
            await me.stop_seeing("Reconnecting to devbox")
            assert me.screen.count("First half") == 1
            await me.press("enter")
            await me.answer("Run this command?", "y")
            await me.see("Made it.")
    assert [path.name for path in devbox.directory.rglob("made-*")] == ["made--there"]
    assert {request.headers["x-api-key"] for request in model.requests} == {THEIR_KEY}
    assert (len(model.requests), roost.logs) == (3, [])
