"""`roost attach`."""

from pathlib import Path

from roost.app.cli.flags.screen import add_screen_reader
from roost.app.cli.screen import require_terminal, show
from roost.app.cli.shell import launch_here, row_parser, service
from roost.app.protocol.topics.fleet import FindRow


def main(arguments: list[str]) -> int:
    add_screen_reader(parser := row_parser("attach", "Open a session in this terminal."))
    options = parser.parse_args(arguments)
    launch = launch_here()
    require_terminal("`roost logs`")
    row = service().request(FindRow(options.session))
    service().hang_up()  # The screen makes its own links.
    # The folder that this command is typed in need not be trusted.
    if row.host or Path(row.directory).is_dir():
        launch = row.placed(launch)
    return show(launch, options, row)
