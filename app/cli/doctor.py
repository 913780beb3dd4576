"""`roost doctor`."""

from roost.app.cli.checks import CHECKS, Finding
from roost.app.cli.parser import Parser
from roost.app.cli.shell import launch_here
from roost.app.config.errors import RoostError
from roost.app.protocol.text import printable


def main(arguments: list[str]) -> int:
    description = "Check the set-up, and say how to fix it. Exit 1 if there is a problem."
    Parser("roost doctor", description=description).parse_args(arguments)
    launch, problems = launch_here(), set[str]()
    for name, check in CHECKS.items():
        try:
            findings = list(check(launch))
        except (RoostError, OSError) as error:
            is_repeated = str(error) in problems
            findings = [
                Finding("problem", "Not checked; see above." if is_repeated else str(error))
            ]
        for level, text in findings:
            print(f"{level:<9}{name:<13}{printable(text)}", flush=True)
            if level == "problem":
                problems.add(text)
    return int(bool(problems))
