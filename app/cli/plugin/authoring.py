from argparse import Namespace
from pathlib import Path

from roost.app.cli.plugin.changing import Action
from roost.app.config.errors import RoostError
from roost.app.extensions.plugins.authoring import STARTERS, release_tag, scaffold
from roost.app.extensions.plugins.fetching import git
from roost.app.extensions.plugins.shop import Shop
from roost.app.extensions.plugins.validating import Check
from roost.app.protocol.text import counted


def add(action: Action) -> None:
    init = action("init", aliases=["new"], help="start one in your skills folder")
    init.add_argument("name")
    init.add_argument("--description", default="", metavar="TEXT")
    init.add_argument("--with", dest="parts", nargs="+", default=[], choices=STARTERS)
    init.set_defaults(
        run=lambda shop, given: scaffold(shop, given.name, given.description, given.parts)
    )
    validate = action("validate", help="check a plugin or a marketplace")
    validate.add_argument("path", nargs="?", default=".", type=Path)
    validate.add_argument("--strict", action="store_true", help="fail on warnings too")
    validate.set_defaults(run=_validate)
    tag = action("tag", help="check a plugin, and tag its release in git")
    tag.add_argument("which", nargs="?", default=".", metavar="VERSION|PATH")
    tag.add_argument("-m", "--message", default="Release %s", help="%%s is the version")
    tag.add_argument("-f", "--force", action="store_true", help="despite changes or an old tag")
    tag.add_argument("--push", action="store_true")
    tag.add_argument("--remote", default="origin")
    tag.add_argument("--dry-run", action="store_true")
    tag.set_defaults(run=_tag)


def _validate(shop: Shop, options: Namespace) -> None:
    check = Check(shop.launch, shop.settings)
    check.path(options.path.resolve())
    shop.said += (f"Error: {text}" for text in check.errors)
    shop.said += (f"Warning: {text}" for text in check.warnings)
    if faults := len(check.errors) + len(check.warnings) * options.strict:
        raise RoostError(f"It has {counted(faults, 'problem')}.")
    shop.said.append("It is valid.")


def _tag(shop: Shop, options: Namespace) -> None:
    is_path = Path(options.which).is_dir() or "/" in options.which
    root, env = Path(options.which if is_path else ".").resolve(), shop.settings.env
    version = "" if is_path else options.which.removeprefix("v")
    tag = release_tag(shop, root, version, is_forced=options.force)
    if options.dry_run:
        shop.said.append(f"It would be tagged {tag}.")
        return
    message = options.message.replace("%s", tag.rpartition("--v")[2])
    force = ["--force"] if options.force else []
    git(root, env, "tag", *force, "--annotate", f"--message={message}", tag)
    shop.said.append(f"Tagged {tag}.")
    if options.push:
        git(root, env, "push", *force, "--", options.remote, f"refs/tags/{tag}")
        shop.said.append(f"Pushed it to {options.remote}.")
    else:
        shop.said.append(f"Publish it with `git push {options.remote} {tag}`.")
