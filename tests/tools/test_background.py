import os
import re
from collections import deque

from websockets.asyncio.server import serve

from roost.app.model.route import route_to
from roost.app.tools.background import Tasks
from roost.app.tools.shell.jobs import Jobs, Watch
from roost.app.tools.shell.relay import Relay
from roost.app.tools.web.sockets import connect_to, relay_messages
from tests.kit.script import call, say
from tests.kit.waiting import eventually, is_alive, until

SERVER = "echo $$ > pid; echo listening-$((4000 + 1)); sleep 600"


def on_the_task(tool, **arguments):
    def step(request):
        task = re.search(r"as task (\w+)", str(request.results))[1]
        return call(tool, task_id=task, **arguments)

    return step


async def test_i_move_a_command_to_the_background_look_at_it_and_stop_it(roost, model, repo):
    model.will(call("Bash", command=SERVER, description="Dev server"), say("It is up."), say("OK."))
    async with roost.open("serve", "--allowedTools", "Bash,Edit") as me:
        await me.see("listening-4001", "ctrl+b to background")
        await me.press("ctrl+x", "ctrl+b")
        await me.see("It is up.", "1 task")
        assert is_alive(repo.read("pid"))

        await me.ask("/tasks")
        await me.see("[shell] Dev server", "running for", "listening-4001")
        await me.press("x")
        await me.see("was stopped")
        assert not is_alive(repo.read("pid"))
        await me.press("escape")
        await me.stop_seeing("1 task")
        await me.ask("and now?")
        await me.see("OK.")
    assert "The user moved it to the background" in model.last.results[0]["content"]
    assert "The user stopped task" in model.last.text


def test_the_model_checks_on_a_task_and_stops_it(roost, repo):
    def once_it_is_up(request):
        eventually(lambda: any(f.read_text() for f in roost.paths.projects.glob("**/output")))
        return on_the_task("TaskOutput", block=False)(request)

    _, running, stopped, again, unknown = roost.perform(
        call("Bash", command=SERVER, run_in_background=True),
        once_it_is_up,
        on_the_task("TaskStop"),
        on_the_task("TaskStop"),
        call("TaskStop", shell_id="nope"),
    )
    assert "still running" in running["content"] and "listening-4001" in running["content"]
    assert stopped["content"].startswith("Stopped task") and "not running" in again["content"]
    assert "There is no task nope" in unknown["content"]


async def test_a_monitors_lines_wake_the_model_until_it_ends(roost, model, repo):
    wait_for = "until [ -e {} ]; do sleep 0.02; done".format
    command = (
        f"{wait_for('a')}; echo noise-$? >&2; printf 'bad-%s\\nha' $?; {wait_for('b')}; printf lf"
    )
    model.will(call("Monitor", command=command, description="the log"), say("Watching."))
    async with roost.open("watch", "--allowedTools", "Bash") as me:
        await me.see("Watching.")
        await me.idle()
        model.will(say("I saw it."))
        repo.write("a", "")
        await me.see("I saw it.")
        assert re.search(r"printed:\nbad-0\n(?!ha)", model.last.text + "\n")
        model.will(say("It is over."), say("Quite over."))
        repo.write("b", "")
        await me.until(lambda: "ended with exit code 0" in model.last.text)
        await me.idle()
        model.steps.clear()
    assert "printed:\nhalf" in model.last.text and "noise-0" not in model.last.text


def test_a_monitor_ends_at_its_time_limit_and_never_listens_to_a_local_address(roost, repo):
    _, waited, local, neither = roost.perform(
        call("Monitor", command=SERVER, description="x", timeout_ms=100),
        on_the_task("TaskOutput"),
        call("Monitor", ws={"url": roost.model.url.replace("http", "ws")}, description="x"),
        call("Monitor", description="x"),
    )
    assert "reached its time limit" in waited["content"] and not is_alive(repo.read("pid"))
    assert "private or local" in local["content"] and "either command or ws" in neither["content"]


async def test_the_next_worker_takes_a_monitor_over_and_repeats_nothing(tmp_path):
    def worker(heard):
        return Jobs(tmp_path / "shell", 0o022, Tasks(), lambda text, _: heard.append(text))

    before, after, env = [], [], {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}
    first = worker(before)
    command = "echo one; until [ -e go ]; do sleep 0.02; done; echo two"
    job = await first.start("call", command, tmp_path, env, stdout_only=True)
    first.move_to_background(job, Watch("the log", is_monitor=True))
    await until(lambda: before)
    for watcher in first._watchers:
        watcher.cancel()

    second = worker(after)
    (tmp_path / "go").touch()
    await until(lambda: len(after) == 2)
    await second.end_all()
    assert before[0].endswith("printed:\none") and after[0].endswith("(the log) printed:\ntwo")


async def test_a_sockets_messages_become_events_and_a_flood_is_cut_off():
    async def talk(socket):
        for message in ["up", b"\0\0"] if socket.request.path == "/" else ["spam"] * 5000:
            await socket.send(message)

    async with serve(talk, "127.0.0.1", 0) as server:
        url = f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}/"
        heard, outcomes, route = [], [], route_to("http://127.0.0.1", None, False, {})
        for path in ("", "flood"):
            async with await connect_to(url + path, [], route, ["127.0.0.1"]) as socket:
                socket.close_timeout = 0
                outcomes.append(
                    await relay_messages(socket, Relay("M", heard.append), deque(), None)
                )
    assert heard[0] == "M printed:\nup\n[2 bytes]" and len(heard) == 31
    assert outcomes[0] == "was closed with code 1000" and "Filter it down" in outcomes[1]
