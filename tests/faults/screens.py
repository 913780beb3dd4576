"""The real screens on real ptys, watching the sessions. One that has gone is opened again."""

import psutil


class Screens:
    def __init__(self, office, kinds):
        self.crashes = []
        self._office = office
        self._terminals = dict.fromkeys(("list", "session", "screen reader")[:kinds])

    def keep_open(self):
        for kind, terminal in self._terminals.items():
            if terminal and terminal.process.poll() is None:
                del terminal.chunks[:-50]
                continue
            if terminal:
                self._close(terminal)
            self._terminals[kind] = self._open(kind)

    def pick(self):
        terminal = self._office.random.choice(list(self._terminals.values()))
        return psutil.Process(terminal.process.pid)

    def close(self):
        for terminal in filter(None, self._terminals.values()):
            self._close(terminal)

    def _open(self, kind):
        office = self._office
        if kind == "list":
            return office.machine.terminal("agents", size=(160, 50))
        flags = ["--ax-screen-reader"] * (kind == "screen reader")
        return office.machine.terminal("attach", office.random.choice(office.seated).row.id, *flags)

    def _close(self, terminal):
        terminal.process.kill()
        terminal.process.wait()
        terminal.close()
        if b"Traceback" in terminal.output:
            self.crashes.append(terminal.output[-3000:].decode(errors="replace"))
