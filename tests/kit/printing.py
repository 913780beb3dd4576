"""Print mode in the test's process, for tests about the engine rather than the program."""

from contextlib import closing

from msgspec.structs import replace

from roost.app.cli.arguments import parse_arguments
from roost.app.cli.flags.printing import options_of
from roost.app.cli.flags.sessions import target_of
from roost.app.headless.printer import Printer
from roost.app.headless.run import Run
from roost.app.protocol.link import Link


class _Kept(Printer):
    def result(self, frame):
        self.kept = frame


def printed(machine, *arguments):
    """The result, as `--output-format json` gives it."""
    options = parse_arguments(arguments := ["-p", *arguments])
    launch = replace(machine.launch(*arguments), interactive=False)
    printer = _Kept(options_of(options))
    with closing(Link.dial(machine.runtime)) as link:
        Run(link, launch, target_of(options), printer).perform(options.prompt)
    return printer.kept
