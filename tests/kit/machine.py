"""A user's machine: a throw-away home, a project, and the ways to run Roost there."""

import asyncio
import io
import json
import os
import shutil
import subprocess
import sys
import threading
from contextlib import asynccontextmanager, chdir, contextmanager, redirect_stdout
from functools import partial
from pathlib import Path
from unittest.mock import patch

from roost.app.cli.arguments import flags_of, parse_arguments
from roost.app.cli.flags.remote import placed
from roost.app.cli.flags.sessions import target_of
from roost.app.client.destinations import TheList
from roost.app.config.errors import RoostError
from roost.app.config.files import try_lock, unlock
from roost.app.config.launch import Launch
from roost.app.config.paths import Paths
from roost.app.config.runtime import Runtime
from roost.app.config.trust import TRUSTED, record_decision
from roost.app.daemon.embedded import serve_unsupervised
from roost.app.daemon.host import Host
from roost.app.desktop.app import Desktop
from roost.app.model.client import load_sdk
from roost.app.protocol.link import Link
from roost.app.protocol.wire import LONGEST_LINE
from tests.kit.folder import Folder
from tests.kit.lister import Lister
from tests.kit.printing import printed
from tests.kit.script import call, say
from tests.kit.story import at
from tests.kit.terminal import Terminal

KEY = "sk-ant-dummy-key-for-tests"


class Machine:
    def __init__(self, root, model):
        self.model = model
        self.home = Folder(root.resolve() / "home")
        self.repo = Folder(self.home / "project")
        self.repo.git("init", "--quiet", "--initial-branch=main")
        self.directory = self.repo.path
        self.command = [str(Path(sys.executable).with_name("roost"))]
        self.env = {
            "HOME": str(self.home.path),
            "PATH": os.environ["PATH"],
            "SHELL": shutil.which("bash"),
            "IS_SANDBOX": "1",  # Bypass mode refuses root without it, and CI runs as root.
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "COLORTERM": "truecolor",
            "ANTHROPIC_API_KEY": KEY,
            "ANTHROPIC_BASE_URL": model.url,
        }
        self._has_engine = False
        self.paths = Paths(self.env)
        self.runtime = Runtime(self.paths)
        record_decision(self.paths, self.repo.path, TRUSTED, True)

    def distrust(self):
        self.paths.state.unlink()

    def start(self, *arguments, **options):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [*self.command, *arguments]
        return subprocess.Popen(
            command, cwd=self.directory, env=self.env, text=True, **pipes | options
        )

    def run(self, *arguments, stdin="", **options):
        with self.start(*arguments, stdin=subprocess.PIPE, **options) as process:
            output, errors = process.communicate(stdin)
        assert "Traceback" not in errors, errors
        return subprocess.CompletedProcess(arguments, process.returncode, output, errors)

    def run_here(self, command, *arguments, output=None):
        """What a subcommand's module prints, or its error. This process has its imports already."""
        with (
            chdir(self.directory),
            patch.dict(os.environ, self.env, clear=True),
            redirect_stdout(output or io.StringIO()) as output,
        ):
            try:
                command.main(list(map(str, arguments)))
            except RoostError as error:
                print(f"error: {error}")
        return output.getvalue()

    def result(self, *arguments):
        return json.loads(self.run("-p", "go", "--output-format", "json", *arguments).stdout)

    def perform(self, *steps, flags=("--allowedTools", "Bash,Edit"), as_program=False):
        """Have the model take these steps in print mode, and give the results that it got.

        Where the engine is in this process, so is print mode, unless `as_program`.
        """
        self.model.will(*steps, say("Done."))
        if self._has_engine and not as_program:
            result = printed(self, "go", *flags)
            assert (result["is_error"], result.get("result")) == (False, "Done."), result
        else:
            done = self.run("-p", "go", *flags)
            assert (done.returncode, done.stdout) == (0, "Done.\n"), done.stderr
        return self.model.last.results

    def use(self, tool, /, **arguments):
        """The text that one call gives the model. An error's starts with `error: `."""
        (result,) = self.perform(call(tool, **arguments))
        return "error: " * result.get("is_error", False) + result["content"]

    def launch(self, *arguments, **variables):
        """What a screen that is started with this command line would send."""
        flags = flags_of(parse_arguments(list(map(os.fspath, arguments))))
        return Launch.of(self.directory, self.env | variables, flags, interactive=True)

    def desktop(self, *arguments):
        options = parse_arguments(list(arguments))
        return Desktop(placed(self.launch(*arguments), options), target_of(options), options.prompt)

    @asynccontextmanager
    async def open(self, *arguments, size=(100, 40)):
        """The desktop in this process. Leaving the block is like closing the terminal."""
        async with at(self.desktop(*arguments), size) as me:
            yield me

    @asynccontextmanager
    async def open_list(self, *arguments, size=(90, 30), opening=None):
        """`roost agents` in this process, or with an `opening` a desktop that starts elsewhere."""
        desktop = Desktop(self.launch(*arguments), opening or TheList())
        async with at(desktop, size, Lister) as me:
            await (me.until(lambda: desktop.main and desktop.focused) if opening else me.in_list())
            yield me

    def terminal(self, *arguments, size=(100, 40), user=Terminal):
        """The real program on a real pty."""
        return user([*self.command, *arguments], self.directory, self.env, size)

    @property
    def logs(self):
        return sorted(self.paths.projects.glob("*/*.jsonl"), key=lambda path: path.stat().st_mtime)

    @property
    def service(self):
        """What the worker says of itself, or None if none answers."""
        if link := Link.dial(self.runtime, "status"):
            link.close()
        return link and link.welcome

    @contextmanager
    def shared_engine(self):
        """Serve this home from a thread, which spares each test a new worker's imports."""
        self.runtime.prepare()
        # Or a real program would start a supervisor, and that a worker once this engine stops.
        lock = try_lock(self.runtime.supervisor_lock)
        self.host, loop = Host(self.paths), asyncio.new_event_loop()
        thread = threading.Thread(target=loop.run_forever, daemon=True)
        thread.start()

        def run(coroutine):
            return asyncio.run_coroutine_threadsafe(coroutine, loop).result()

        async def start():
            self.host.fleet.start()
            await self.host.fleet.settle(())
            serve = partial(serve_unsupervised, self.host)
            return await asyncio.start_unix_server(serve, self.runtime.socket, limit=LONGEST_LINE)

        async def stop():
            server.close()
            await self.host.stop()
            for task in (others := asyncio.all_tasks() - {asyncio.current_task()}):
                task.cancel()
            await asyncio.gather(*others, return_exceptions=True)

        self.in_engine, self._has_engine = run, True
        server = run(start())
        try:
            yield
        finally:
            run(stop())
            self._has_engine = False
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            loop.close()
            unlock(lock)
            # Its connections belong to that loop.
            if sdk := sys.modules.get("roost.app.model.sdk"):
                load_sdk().result()
                sdk.client_for.cache_clear()

    def shut_down(self):
        if any(
            map(self.runtime.holder_of, (self.runtime.supervisor_lock, self.runtime.worker_lock))
        ):
            subprocess.run(
                [*self.command, "daemon", "stop"], env=self.env, check=True, capture_output=True
            )
        shutil.rmtree(self.runtime.folder, ignore_errors=True)
