from argparse import ArgumentParser, Namespace
from typing import Any

from roost.app.cli.flags.values import content_of
from roost.app.config.encoding import as_text, flaw_in, is_binary
from roost.app.config.errors import RoostError
from roost.app.config.files import LARGEST_TEXT


def add(parser: ArgumentParser) -> None:
    flag = parser.add_argument_group("system prompt").add_argument
    flag("--system-prompt", metavar="TEXT", help="replace Roost's")
    flag("--system-prompt-file", metavar="FILE", help="the same from a file, which goes first")
    flag("--append-system-prompt", metavar="TEXT", help="add to its end")
    flag("--append-system-prompt-file", metavar="FILE", help="the same from a file")
    flag(
        "--system-prompt-snapshot",
        choices=("on", "off"),
        help="off builds it for each request, where on keeps it until compaction",
    )
    flag(
        "--exclude-dynamic-system-prompt-sections",
        action="store_true",
        help="keep the directory, date and git status out of it, as Roost always does",
    )


def read(options: Namespace) -> dict[str, Any]:
    return {
        "system_prompt": prompt_of(options.system_prompt_file, options.system_prompt),
        "append_system_prompt": prompt_of(
            options.append_system_prompt_file, options.append_system_prompt
        ),
        "system_prompt_snapshot": options.system_prompt_snapshot,
    }


def prompt_of(file: str | None, inline: str | None) -> str | None:
    if file is None:
        return inline
    data = content_of(file, "the system prompt", LARGEST_TEXT)
    if flaw := "it is not text" if is_binary(data) else flaw_in(data):
        raise RoostError(f"{file} cannot be a system prompt: {flaw}.")
    text = as_text(data).rstrip()
    return f"{text}\n\n{inline}" if inline else text
