import json
import sys

from roost.app.protocol.topics.costs import Measure
from roost.app.protocol.topics.fleet import Exec, Respawn
from tests.kit import call, say
from tests.kit.listener import listening

SERVE = f"{sys.executable} -m http.server -b 127.0.0.1 $ROOST_PORT"


def test_each_session_keeps_a_block_of_ports_of_its_own(me, model, roost, repo):
    def ports(row):
        return me.request(Measure(row.id))[row.id].own_ports

    repo.git("commit", "--allow-empty", "-m", "Start")
    model.will(say("One."), say("Two."))
    one, two = (me.sees(me.dispatch(name, "-w", name), state="done") for name in ("one", "two"))
    before = ports(one)
    assert abs(before[0] - ports(two)[0]) >= 10
    me.request(Respawn(one.id, me.launch()))
    assert ports(one) == before
    assert roost.use("Bash", command="echo $ROOST_PORT").strip().isdigit()
    assert len(list(roost.paths.ports.iterdir())) == 2


async def test_peek_shows_a_server_and_the_list_shows_what_was_spent(me, model, roost):
    serving = call("Bash", command=SERVE, run_in_background=True)
    model.will(serving, say("Serving.", usage={"input_tokens": 100_000}))
    row = me.sees(me.dispatch("serve it", "--allowedTools", "Bash"), state="done")
    job = me.request(Exec(me.launch(), f"{sys.executable} -c 'import time; time.sleep(600)'"))
    port = me.request(Measure(row.id))[row.id].own_ports[0]
    (sleeper,) = me.until(lambda: me.request(Measure(job.id))[job.id].processes)
    assert "sleep(600)" in sleeper.command
    async with roost.open(size=(99, 40)) as screen:
        await screen.ready()
        await screen.press("left")
        await screen.see("serve it", f"3 sessions ${row.cost:.2f}")
        screen.app.main.deck.current.listing.select(row.id)
        await screen.press("space")
        await screen.see(f"port {port}", f"ROOST_PORT {port} to {port + 9}", "% CPU", "% context")
    listed = json.loads(roost.run("ps", "--json").stdout)[row.id]["processes"]
    assert listed[0]["ports"] == [port]
    assert "http.server" in roost.run("ps", row.id).stdout


def test_line_mode_says_the_same(me, model, roost):
    model.will(say("Finished.", usage={"input_tokens": 100_000}))
    row = me.sees(me.dispatch("tidy up"), state="done")
    with listening(roost, "agents") as listener:
        listener.hear(f"1 session ${row.cost:.2f}")
        listener.type(" ")
        listener.hear("ROOST_PORT")
    with listening(roost, "agents") as listener:
        listener.hear("Type a task")
        listener.type("/spending\r")
        listener.hear(f"${row.cost:.2f} in the last 7 days", "By project", "By model")
