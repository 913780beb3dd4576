from roost.app.daemon.housekeeping import tidy
from roost.app.protocol.topics import fleet as f
from roost.app.protocol.topics.shell_jobs import FollowJob, JobOutput, TypeIntoJob
from tests.kit import is_alive


def shown(me):
    return b"".join(event.data for event in me.events if isinstance(event, JobOutput))


def test_a_command_runs_on_a_terminal_that_i_can_type_into(roost, me, model):
    script = r"printf '\033[31mName? '; read name; stty size; echo hello $name; exit 3"
    assert roost.run("--bg", "--exec", script, "-n", "greeter").returncode == 0
    row = me.sees(me.request(f.FindRow("greeter")), state="working", summary="Name?")
    me.request(FollowJob(row.id))
    me.request(TypeIntoJob(row.id, size=(90, 30)))
    me.request(f.Reply(row.id, "you", me.launch()))

    me.sees(row, state="failed", summary="Exit code 3: hello you")
    me.until(lambda: JobOutput(b"", has_ended=True) in me.events)
    assert shown(me) == b"\x1b[31mName? you\r\n30 90\r\nhello you\r\n"
    assert roost.run("logs", row.id).stdout == "Name? you\n30 90\nhello you\n"
    assert model.requests == []


def test_stopping_ends_the_whole_tree_and_only_a_respawn_reruns_it(me, repo):
    command = "echo ran >> count; (trap '' HUP; exec sleep 600) & echo $! > pid; echo up; wait"
    row = me.sees(me.request(f.Exec(me.launch(), command)), summary="up")
    me.request(f.StopRow(row.id))
    me.sees(row, state="stopped", is_loaded=False)
    assert not is_alive(repo.read("pid")) and repo.read("count") == "ran\n"

    me.request(f.Respawn(row.id, me.launch()))
    me.sees(row, state="working", summary="up")
    me.request(TypeIntoJob(row.id, b"\x03"))
    me.sees(row, state="failed")
    assert not is_alive(repo.read("pid")) and repo.read("count") == "ran\nran\n"


def test_a_flood_is_capped_and_only_a_job_that_succeeded_leaves_the_list(roost, me):
    flood = "head -c 20000000 /dev/zero | tr '\\0' x; echo; echo end"
    good, bad = (me.request(f.Exec(me.launch(), command)) for command in (flood, "false"))
    me.sees(good, state="done", summary="end")
    me.sees(bad, state="failed")
    assert sum(file.stat().st_size for file in (roost.paths.jobs / good.id).iterdir()) < 17 << 20

    async def later():
        for row in (good, bad):
            roost.host.fleet.roster.update(row.id, ended=row.created - 400)
        await tidy(roost.host, is_memory_low=False)

    roost.in_engine(later())
    assert list(me.listen()) == [bad.id]
