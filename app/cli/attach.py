"""`roost attach`."""

from pathlib import Path

from msgspec.structs import replace

from roost.app.cli.screen import prepare_screen, show
from roost.app.cli.shell import launch_here, row_parser, service
from roost.app.protocol.topics.fleet import FindRow


def main(arguments: list[str]) -> int:
    options = row_parser("attach", "Open a session in this terminal.").parse_args(arguments)
    launch = launch_here()
    with prepare_screen(launch, "`roost logs`"):
        row = service().request(FindRow(options.session))
        from roost.app.desktop.app import Desktop
    # The folder that this command is typed in need not be trusted.
    if Path(row.directory).is_dir():
        launch = replace(launch, directory=row.directory)
    return show(Desktop(launch, row))
