"""The process that gets a model. It prints counts of bytes, and a failure's cause on stderr."""

import shutil
import sys
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download, snapshot_download
from tqdm import tqdm

from roost.app.config.files import locked_file, make_private_folder
from roost.app.voice.models import TOKENIZER, WEIGHTS

_ORIGINAL_WEIGHTS = "model.safetensors"
_WANTED = [WEIGHTS, _ORIGINAL_WEIGHTS, TOKENIZER, "*config.json", "vocabulary.*"]


def measure(name: str, folder: Path) -> None:
    print(sum(_sizes(name, _workshop(folder))[1].values()))


def fetch(name: str, folder: Path) -> None:
    workshop = _workshop(folder)
    with locked_file(workshop.parent / "download.lock"):
        if not (folder / WEIGHTS).exists():
            ready = _converted(_receive(name, workshop))
            shutil.rmtree(folder, ignore_errors=True)
            # In one step, so that an interrupted download never looks like a model.
            ready.rename(folder)
        shutil.rmtree(workshop, ignore_errors=True)


def _workshop(folder: Path) -> Path:
    return make_private_folder(folder.parent) / f"{folder.name}.partial"


def _sizes(name: str, workshop: Path) -> tuple[str, dict[str, int]]:
    """The repository's newest commit, and the files that are needed from it."""
    files = snapshot_download(name, allow_patterns=_WANTED, cache_dir=workshop, dry_run=True)
    sizes = {file.filename: file.file_size or 0 for file in files if "/" not in file.filename}
    if WEIGHTS in sizes:
        sizes.pop(_ORIGINAL_WEIGHTS, None)
    if TOKENIZER not in sizes or not sizes.keys() & {WEIGHTS, _ORIGINAL_WEIGHTS}:
        raise ValueError(f"it lacks {TOKENIZER}, or both {WEIGHTS} and {_ORIGINAL_WEIGHTS}")
    return files[0].commit_hash, sizes


def _receive(name: str, workshop: Path) -> Path:
    commit, sizes = _sizes(name, workshop)
    received = 0

    class Progress(tqdm):  # type: ignore[misc]
        def __init__(self, *_: Any, initial: int = 0, **__: Any) -> None:
            super().__init__(disable=True, initial=initial)

        def update(self, n: float = 1) -> None:
            self.n += n
            print(received + int(self.n), flush=True)

    files = workshop / "files"
    for file, size in sizes.items():
        hf_hub_download(name, file, revision=commit, local_dir=files, tqdm_class=Progress)
        received += size
        print(received, flush=True)
    return files


def _converted(files: Path) -> Path:
    if (files / WEIGHTS).exists():
        return files
    from roost.app.voice.conversion import convert

    convert(files, converted := make_private_folder(files.with_name("converted")))
    return converted


def _first_cause(error: BaseException) -> str:
    while error.__cause__:
        error = error.__cause__
    return " ".join(str(error).split()) or type(error).__name__


if __name__ == "__main__":
    try:
        {"measure": measure, "fetch": fetch}[sys.argv[1]](sys.argv[2], Path(sys.argv[3]))
    except Exception as error:
        sys.exit(f"\n{_first_cause(error)}")
