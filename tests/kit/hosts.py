"""A second machine, and a real sshd on loopback to reach it by."""

import getpass
import json
import os
import shutil
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from queue import SimpleQueue

from tests.kit.machine import Machine
from tests.kit.waiting import eventually, needs

SSHD = "/usr/sbin/sshd"
THEIR_KEY = "sk-ant-dummy-key-of-the-host"


def other_machine(root, model):
    machine = Machine(root, model)
    machine.env["ANTHROPIC_API_KEY"] = THEIR_KEY
    return machine


def pipe_to(machine):
    variables = (f"{name}={value}" for name, value in machine.env.items())
    return ["env", "-i", *variables, *machine.command, "daemon", "pipe"]


def set_hosts(machine, **hosts):
    machine.paths.settings.write_text(json.dumps({"hosts": hosts}))


class Cable:
    """A TCP relay, which can be slow and can be cut."""

    def __init__(self, serve, delay=0):
        self.is_cut = False
        self._serve, self._delay, self._ends = serve, delay, []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        _in_background(self._accept)

    def cut(self):
        self.is_cut = True
        while self._ends:
            _hang_up(self._ends.pop())

    def mend(self):
        self.is_cut = False

    def close(self):
        self.cut()
        _hang_up(self._listener)

    def _accept(self):
        with suppress(OSError):
            while near := self._listener.accept()[0]:
                if self.is_cut:
                    near.close()
                    continue
                near.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._ends += (near, far := self._serve())
                for source, sink in ((near, far), (far, near)):
                    _in_background(self._take, source, under_way := SimpleQueue())
                    _in_background(self._give, sink, under_way)

    def _take(self, source, under_way):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                under_way.put((time.monotonic() + self._delay, data))
        under_way.put(None)

    def _give(self, sink, under_way):
        with suppress(OSError):
            for due, data in iter(under_way.get, None):
                time.sleep(max(due - time.monotonic(), 0))
                sink.sendall(data)
        _hang_up(sink)


@contextmanager
def ssh_between(here, there, folder, delay=0):
    """`ssh devbox` on one machine logs in to the other. No real home or key is involved."""
    needs(SSHD)
    folder.mkdir()
    for key in ("host", "user"):
        subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", folder / key], check=True)
    exports = {**there.env, "PATH": f"{there.command[0].rpartition('/')[0]}:{there.env['PATH']}"}
    there.home.write(
        ".profile", "echo Welcome\n" + "".join(f"export {k}='{v}'\n" for k, v in exports.items())
    )
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    (folder / "sshd_config").write_text(
        f"ListenAddress {address[0]}:{address[1]}\nHostKey {folder}/host\nPidFile none\n"
        f"AuthorizedKeysFile {folder}/user.pub\nStrictModes no\nPermitUserRC no\n"
        f"PasswordAuthentication no\nAcceptEnv *\nSetEnv HOME={there.home.path}\n"
    )
    cable = Cable(lambda: _dial(address), delay)
    (folder / "known_hosts").write_text(f"devbox {(folder / 'host.pub').read_text()}")
    (folder / "config").write_text(
        f"Host devbox\nHostName 127.0.0.1\nPort {cable.port}\nUser {getpass.getuser()}\n"
        f"HostKeyAlias devbox\nUserKnownHostsFile {folder}/known_hosts\nIdentityAgent none\n"
        f"IdentityFile {folder}/user\nIdentitiesOnly yes\nSendEnv ANTHROPIC_*\n"
    )
    # ssh finds its config by the user's id, whatever HOME is.
    (folder / "ssh").write_text(f'#!/bin/sh\nexec {shutil.which("ssh")} -F {folder}/config "$@"\n')
    (folder / "ssh").chmod(0o700)
    here.env["PATH"] = f"{folder}:{here.env['PATH']}"
    with suppress(OSError):
        os.makedirs("/run/sshd", exist_ok=True)  # Root's sshd needs it.
    log = folder / "log"
    with subprocess.Popen([SSHD, "-D", "-f", folder / "sshd_config", "-E", log]) as sshd:
        try:
            eventually(lambda: log.exists() and "listening" in log.read_text(), log.read_text)
            yield cable
        finally:
            cable.close()
            sshd.terminate()


def _dial(address):
    end = socket.create_connection(address)
    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return end


def _hang_up(end):
    with suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
    end.close()


def _in_background(function, *arguments):
    threading.Thread(target=function, args=arguments, daemon=True).start()
