"""Importing only as much of the SDK as is used, which takes a fraction of the time and memory.

Its packages' `__init__` files do nothing but gather names from thousands of modules. Here each
fetches a name on first use instead. The SDK does not promise this, so other versions load whole.
"""

import re
import sys
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType

from roost.app.config.postponing import do_without, postpone, postpone_imports

_TESTED_VERSION = re.compile(r'__version__ = "2\.25\.')
_GATHERING = re.compile(r"anthropic(\.(types|resources)(\.\w+)*|\.lib\._tracing)?")
_IMPORT = re.compile(r"^from (\.[\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)


class _OnDemand(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        @cache
        def origins() -> dict[str, str]:
            statements = _IMPORT.findall(Path(self.path).read_text("utf-8"))
            return {name: at for at, names in statements for name in re.findall(r"\w+", names)}

        def fetch(name: str) -> object:
            if name not in origins():
                raise AttributeError(name)
            return getattr(import_module(origins()[name], self.name), name)

        module.__dict__["__getattr__"] = fetch


class _Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if _GATHERING.fullmatch(name) else None
        if spec and spec.origin and spec.submodule_search_locations:
            spec.loader = _OnDemand(name, spec.origin)
        return spec


def import_lazily() -> None:
    spec = PathFinder.find_spec("anthropic")
    if spec and spec.origin and "anthropic" not in sys.modules:
        version = Path(spec.origin).with_name("_version.py")
        if version.exists() and _TESTED_VERSION.search(version.read_text("utf-8")):
            sys.meta_path.insert(0, _Finder())
            # Its tracing and its table of errors load most of the types. `_vendor` loads aiohttp.
            postpone("anthropic._base_client", "lib._tracing", "_error_classes")
            do_without("anthropic._base_client", "_vendor")
            postpone_imports()
