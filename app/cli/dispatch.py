"""`roost --bg` and `roost --exec`."""

from argparse import Namespace

from roost.app.cli.flags.sessions import target_of
from roost.app.cli.shell import service
from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.config.trust import Trust, trust_of
from roost.app.protocol.text import printable
from roost.app.protocol.topics.fleet import Dispatch, Exec


def dispatch(launch: Launch, options: Namespace, prompt: str) -> int:
    if not launch.host and trust_of(launch) is Trust.NONE:
        raise RoostError(
            f"{launch.directory} is not trusted. Run `roost` there once, or `roost trust`."
        )
    if options.attempts is not None:
        from roost.app.cli import attempts

        return attempts.start(launch, options, prompt)
    row = service().request(
        Dispatch(launch, prompt, target=target_of(options))
        if options.exec is None
        else Exec(launch, options.exec, options.name or "")
    )
    print(printable(" · ".join(("backgrounded", row.id, *([row.name] if options.name else [])))))
    for command, purpose in (
        ("agents", "list sessions"),
        (f"attach {row.id}", "open in this terminal"),
        (f"logs {row.id}", "show recent output"),
        (f"stop {row.id}", "stop this session"),
    ):
        print(f"  roost {command:<18}{purpose}")
    return 0
