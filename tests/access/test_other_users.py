"""What someone else on the same machine can reach."""

import os
import pwd
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from roost.app.config.credentials import Login, save_login
from roost.app.config.errors import RoostError
from roost.app.protocol.handshake import PROTOCOL, Hello, this_build
from roost.app.protocol.wire import line
from tests.kit import call, say
from tests.kit.machine import Machine
from tests.kit.service import watching

NOBODY = pwd.getpwnam("nobody").pw_uid
# It changes user once it has started, since Python itself may be out of that user's reach.
_KNOCK = """import os, socket, sys
os.setuid(int(sys.argv[1]))
with socket.socket(socket.AF_UNIX) as door:
    if door.connect_ex(sys.argv[2]):
        sys.exit("shut")
    door.sendall(sys.argv[3].encode())
    sys.exit(door.recv(100).decode() or "hung up")
"""


@pytest.fixture
def careless(model):
    """A user whose umask, home and state folder are open to all."""
    umask = os.umask(0)
    with tempfile.TemporaryDirectory(dir="/tmp") as root:
        machine = Machine(Path(root), model)
        for folder in (Path(root), machine.paths.roost):
            folder.chmod(0o755)
        yield machine
        os.umask(umask)
        machine.shut_down()


def open_to_others(folder):
    for path in folder.iterdir():
        if path.lstat().st_mode & 0o077:
            yield from open_to_others(path) if path.is_dir() else [path]


def test_another_user_reaches_neither_files_nor_socket_whatever_the_umask(careless, model):
    careless.home.write(".roost/credentials.json", "{}")
    save_login(careless.paths, Login(model.url, "sk-ant-saved-for-later"))
    model.will(call("Bash", command="seq 20000"), call("Write", file_path="a", content="a"))
    model.will(say("Done."))
    with watching(careless) as me:
        me.sees(me.dispatch("go", "--debug", "--allowedTools", "Bash,Edit"), state="done")
    assert not [*open_to_others(careless.paths.roost)]
    if os.getuid():
        return  # Only root can be somebody else.

    def knock():
        hello = line(Hello(PROTOCOL, this_build(), "stop")).decode()
        command = [sys.executable, "-IS", "-c", _KNOCK, str(NOBODY), careless.runtime.socket, hello]
        return subprocess.run(command, capture_output=True, text=True).stderr.strip()

    assert knock() == "shut"
    for path in (careless.runtime.socket, *careless.runtime.socket.parents[:2]):
        path.chmod(0o777)
    assert knock() == "hung up"
    assert careless.service.state == "ready"


def test_a_run_folder_that_is_not_mine_is_neither_used_nor_believed(machine, tmp_path):
    runtime = machine.runtime
    runtime.folder.parent.mkdir(exist_ok=True)
    runtime.folder.symlink_to(tmp_path)
    for use in (runtime.prepare, lambda: runtime.holder_of(runtime.worker_lock)):
        with pytest.raises(RoostError, match="not a folder of yours"):
            use()
    runtime.folder.unlink()
