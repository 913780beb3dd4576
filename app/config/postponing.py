"""Sparing each start the modules that libraries import up front for features Roost seldom uses.

A postponed name is a stand-in, which imports the real thing when it is called or looked into. It
cannot serve as a type, so each library here has an upper bound in pyproject.toml. Only the importer
that is listed is affected.
"""

import builtins
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType, SimpleNamespace
from typing import Any

_POSTPONED: dict[str, tuple[str, ...]] = {
    "pathlib": ("urllib.parse",),
    "msgspec.json": ("_json_schema",),
    "pygments.lexer": ("pygments.filters",),
    "markdown_it.rules_core": ("linkify", "replacements", "smartquotes"),
    "markdown_it.rules_block": ("html_block",),
    "markdown_it.rules_inline": ("html_inline",),
    "markdown_it.common.normalize_url": ("mdurl", "urllib.parse"),
    "textual.app": ("textual.command", "textual.widgets._toast", "platformdirs", "mimetypes"),
    "textual.screen": ("textual.widgets", "textual.widgets._toast"),
    "textual.layout": ("textual.canvas",),
    "textual.color": ("textual.suggestions",),
    "textual.theme": ("textual.command",),
    "textual.design": ("rich.table",),
    "textual.css.tokenizer": ("rich.panel", "textual.suggestions"),
    "textual.css._styles_builder": ("textual.suggestions",),
    "textual.css.stylesheet": ("rich.panel", "textual.markup"),
    "textual.css.parse": ("textual.suggestions",),
}
# Imports that the library itself treats as optional.
_DONE_WITHOUT: dict[str, tuple[str, ...]] = {
    "shutil": ("bz2", "lzma"),
    "msgspec._utils": ("typing_extensions",),
    "markdown_it.main": ("linkify_it",),
}


def postpone_imports() -> None:
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)


def postpone(importer: str, *modules: str) -> None:
    """`modules` are spelled as the importer spells them, without leading dots."""
    _POSTPONED[importer] = modules


def do_without(importer: str, *modules: str) -> None:
    _DONE_WITHOUT[importer] = modules


def do_without_tls() -> None:
    """For a process whose asyncio speaks only to the worker and to its own children."""
    for module in ("base_events", "selector_events", "sslproto"):
        do_without(f"asyncio.{module}", "ssl")


class _StandIn:
    def __init__(self, load: Callable[[], Any]) -> None:
        self.__load = load

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__load(), name)

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return self.__load()(*arguments, **options)

    def __mro_entries__(self, _: object) -> tuple[()]:
        """As a base class it is left out: Textual's command palette, which is off, has one."""
        return ()


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = own = vars(builtins) | {"__import__": self._import}
        try:
            super().exec_module(module)
        finally:
            own["__import__"] = builtins.__import__

    def _import(self, name: str, scope: Any, _: Any, names: Any = (), level: int = 0) -> object:
        def load(*members: str) -> ModuleType:
            return __import__(name, scope, None, members, level)

        if name in _DONE_WITHOUT.get(self.name, ()):
            raise ModuleNotFoundError(name)
        if name not in _POSTPONED.get(self.name, ()):
            return load(*names or ())
        if not names:
            return _StandIn(load)

        def stand_in(member: str) -> _StandIn:
            return _StandIn(lambda: getattr(load(member), member))

        return SimpleNamespace(**{member: stand_in(member) for member in names})


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Any, target: object = None) -> ModuleSpec | None:
        is_listed = name in _POSTPONED or name in _DONE_WITHOUT
        spec = PathFinder.find_spec(name, path) if is_listed else None
        if spec and spec.origin and type(spec.loader) is SourceFileLoader:
            spec.loader = _Loader(name, spec.origin)
        return spec
