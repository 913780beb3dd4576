"""Use Roost for a while, and keep what it stored as this release's sample: `make sample`."""

import shutil
import tempfile
from pathlib import Path

from roost import __version__
from roost.app.protocol.topics.fleet import DeleteRow
from tests.kit import call, reply, say, thinking, use
from tests.kit.fake_model import FakeModel
from tests.kit.machine import Machine
from tests.kit.service import watching
from tests.stored import samples

_REBUILT = (".roost/cache", ".roost/run", ".roost/daemon", ".roost/ports", "project/.git/hooks")


def converse(machine):
    machine.model.will(
        call("Read", file_path="poem.txt"),
        call("Edit", file_path="poem.txt", old_string="roses", new_string="violets"),
        say("Now it has violets."),
    )
    with machine.terminal("-n", "poem", "--allowedTools", "Edit") as me:
        me.see("context")
        me.type("\x1b[200~roses\nare\nred\n\x1b[201~ needs violets\r")
        me.see("Now it has violets.")
        me.type("half a thought")
        me.see("half a thought")
    machine.home.write("last-request.json", machine.model.requests[-1].body)


def dispatch(me, name, *steps):
    me.machine.model.will(*steps)
    row = me.dispatch(
        f"the {name} task", "-w", name, "-n", name, "--allowedTools", "Bash(echo *),Edit"
    )
    return me.sees(row, state="done")


def run_a_fleet(machine):
    with watching(machine) as me:
        dispatch(me, "kept", call("Write", file_path="kept.txt", content="kept\n"), say("Kept."))
        deleted = dispatch(
            me,
            "deleted",
            reply(
                thinking("A helper can look."),
                use("Agent", description="look", prompt="Look", run_in_background=False),
            ),
            say("Nothing there."),
            call("Write", file_path="saved.txt", content="saved\n"),
            call("Bash", command="echo KEY=1 > .env"),
            say("Saved."),
        )
        me.request(DeleteRow(deleted.id, me.launch()))


def record(machine):
    machine.home.write(".gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n")
    machine.repo.write("poem.txt", "roses\n")
    machine.repo.write(".gitignore", ".env\n")
    machine.repo.commit()
    converse(machine)
    run_a_fleet(machine)
    machine.run("mcp", "add", "-s", "user", "notes", "--", "false")


def main():
    with tempfile.TemporaryDirectory() as scratch, FakeModel() as model:
        machine = Machine(Path(scratch), model)
        try:
            record(machine)
        finally:
            machine.shut_down()
        assert not model.rejections, model.rejections
        for name in _REBUILT:
            shutil.rmtree(machine.home / name, ignore_errors=True)
        machine.paths.daemon_log.unlink()
        shutil.rmtree(samples.FOLDER / __version__, ignore_errors=True)
        samples.pack(machine.home.path, __version__)
    (samples.FOLDER / __version__ / "fields.txt").write_text(
        "\n".join(samples.stored_fields()) + "\n"
    )


if __name__ == "__main__":
    main()
