"""`roost` and `roost -p`."""

import os
import select
import signal
import stat
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress

from roost.app.cli.arguments import flags_of, parse_arguments
from roost.app.cli.flags.printing import options_of
from roost.app.cli.flags.remote import placed
from roost.app.cli.flags.sessions import target_of
from roost.app.cli.main import SUBCOMMANDS
from roost.app.cli.shell import launch_here
from roost.app.config.encoding import as_text, flaw_in, is_binary
from roost.app.config.errors import RoostError
from roost.app.config.imports import long_lived_objects
from roost.app.config.launch import Launch
from roost.app.config.runtime import Runtime
from roost.app.config.units import size_label
from roost.app.protocol.link import Link

_LARGEST_STDIN = 10_000_000
_STDIN_PATIENCE_SECONDS = 3


def main(arguments: list[str]) -> int:
    options = parse_arguments(arguments)
    if options.prompt in SUBCOMMANDS and not (options.print or options.bg or "--" in arguments):
        word = options.prompt
        raise RoostError(f"A command comes first: roost {word}. For a prompt, put -- before it.")
    launch = launch_here(flags_of(options), interactive=not (options.print or options.init_only))
    launch = placed(launch, options)
    if options.init_only:
        return _init_only(launch, options)
    if options.bg or options.attempts is not None:
        from roost.app.cli.dispatch import dispatch

        is_piped = options.prompt is None and options.exec is None
        return dispatch(launch, options, _piped_input(False) if is_piped else options.prompt)
    if options.tmux:
        from roost.app.cli.tmux import run_in_tmux

        run_in_tmux(launch, options, arguments)
    return _print(launch, options) if options.print else _desktop(launch, options)


def _desktop(launch: Launch, options: Namespace) -> int:
    from roost.app.cli.screen import require_terminal, show

    require_terminal("`roost -p`")
    return show(launch, options, target_of(options), options.prompt)


def _print(launch: Launch, options: Namespace) -> int:
    with long_lived_objects():
        from roost.app.config.credentials import find_endpoint
        from roost.app.config.settings import SettingsFiles
        from roost.app.headless.printer import Printer
        from roost.app.headless.run import Run

    # Fail before reading stdin or loading the engine.
    find_endpoint(SettingsFiles(launch).current(), launch.paths)
    printer, schema = Printer(options_of(options)), None
    if launch.flags.json_schema:
        from roost.app.headless.schema import Schema

        schema = Schema(launch.flags.json_schema)
    prompt = (options.prompt or None) if printer.options.reads_stream else _only_prompt(options)
    with _engine(launch) as link:
        run = Run(link, launch, target_of(options), printer, schema)
        signal.signal(signal.SIGINT, run.on_sigint)
        return run.perform(prompt)


def _only_prompt(options: Namespace) -> str:
    prompt = "\n\n".join(
        filter(str.strip, (options.prompt or "", _piped_input(bool(options.prompt))))
    )
    # A resumed session may have a turn to go on with.
    if not (prompt or options.resume or options.latest):
        raise RoostError(
            "-p needs a prompt, as an argument or on stdin. Put it before flags that take lists."
        )
    return prompt


def _init_only(launch: Launch, options: Namespace) -> int:
    from roost.app.headless.printer import Printer
    from roost.app.headless.run import Run

    with _engine(launch) as link:
        Run(link, launch, target_of(options), Printer(options_of(options))).run_start_hooks()
    return 0


@contextmanager
def _engine(launch: Launch) -> Iterator[Link]:
    """The running worker, or else an engine in this process."""
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT):
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, lambda caught, _: sys.exit(128 + caught))
    with ExitStack() as stack:
        link = None
        with suppress(TimeoutError):
            if link := Link.dial(Runtime(launch.paths)):
                stack.enter_context(closing(link))
        if not (link and link.is_usable):
            with long_lived_objects():
                from roost.app.daemon.embedded import embedded_engine

            link = stack.enter_context(embedded_engine())
        yield link


def _piped_input(has_prompt: bool) -> str:
    if not sys.stdin or sys.stdin.isatty():
        return ""
    if has_prompt and not select.select([sys.stdin], [], [], _STDIN_PATIENCE_SECONDS)[0]:
        # Node and other launchers leave a socket open here with nothing to send. A pipe has a
        # writer that may just be slow, and going on without its text would give a wrong answer.
        if stat.S_ISSOCK(os.fstat(sys.stdin.fileno()).st_mode):
            return ""
        print("Waiting for stdin. If nothing is coming, add < /dev/null.", file=sys.stderr)
    if len(data := sys.stdin.buffer.read(_LARGEST_STDIN + 1)) > _LARGEST_STDIN:
        advice = "Save it to a file and name that in the prompt."
        raise RoostError(f"stdin is over the limit of {size_label(_LARGEST_STDIN)}. {advice}")
    if is_binary(data):
        raise RoostError("stdin is binary data, not text. Name the file in the prompt instead.")
    if flaw := flaw_in(data):
        print(f"stdin: {flaw}, so some letters are lost. Convert it with iconv.", file=sys.stderr)
    return as_text(data)
