import os
from argparse import ArgumentParser, Namespace
from typing import Any


def add(parser: ArgumentParser) -> None:
    flag = parser.add_argument_group("plugins, for this session only").add_argument
    flag(
        "--plugin-dir",
        action="append",
        default=[],
        metavar="PATH",
        help="a plugin's folder or zip, or a folder of plugins; repeatable",
    )
    flag("--plugin-url", action="append", default=[], metavar="URL", help="a plugin's zip")


def read(options: Namespace) -> dict[str, Any]:
    return {
        "plugin_dirs": tuple(os.path.abspath(os.path.expanduser(p)) for p in options.plugin_dir),
        "plugin_urls": tuple(url for given in options.plugin_url for url in given.split()),
    }
