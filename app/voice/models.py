"""Where the speech model is kept, and getting it there."""

import re
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.voice.children import child, module

WEIGHTS = "model.bin"
TOKENIZER = "tokenizer.json"
_REPOSITORY = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def require_extra() -> None:
    if not find_spec("faster_whisper"):
        from roost.app.config.installation import extra_command

        command = extra_command("voice")
        raise RoostError(f"Dictation needs Roost's voice extra. Install it with: {command}")


class Model:
    """`name` is a repository on Hugging Face, or a folder in CTranslate2's format."""

    def __init__(self, name: str, launch: Launch) -> None:
        self.name, self._env = name, launch.env
        self.folder = launch.paths.expand(name, Path(launch.directory))
        if _REPOSITORY.fullmatch(name):
            self.folder = launch.paths.models / name.replace("/", "--")
        elif not self.is_here:
            raise RoostError(
                f"voice.model is {name}, which is neither an owner/name on Hugging Face nor a "
                f"folder with {WEIGHTS} and {TOKENIZER}."
            )

    @property
    def is_here(self) -> bool:
        return all((self.folder / name).is_file() for name in (WEIGHTS, TOKENIZER))

    async def download_size(self) -> int:
        sizes: list[int] = []
        await self._run("measure", sizes.append)
        return sum(sizes)

    async def download(self, on_progress: Callable[[int], None]) -> None:
        await self._run("fetch", on_progress)

    async def _run(self, job: str, on_count: Callable[[int], None]) -> None:
        command = (*module("download"), job, self.name, str(self.folder))
        async with child(command, self._env) as process:
            async for line in process.output:
                on_count(int(line))
            if await process.status():
                raise RoostError(
                    f"Could not download {self.name}: {process.last_complaint}. Check the network "
                    "and the disk and run /voice again, or set voice.model to a folder."
                )
