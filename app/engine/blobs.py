"""Images and documents are kept beside the log, so that it stays quick to read."""

import base64
import hashlib
from pathlib import Path

from roost.app.config.files import make_private_folder, replace_file
from roost.app.protocol.records import Block


class Blobs:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def store(self, block: Block) -> Block:
        if block.get("source", {}).get("type") != "base64":
            return block
        data = base64.b64decode(block["source"]["data"])
        name = hashlib.sha256(data).hexdigest()
        replace_file(make_private_folder(self._folder) / name, data)
        return block | {
            "source": {"type": "blob", "media_type": block["source"]["media_type"], "sha256": name}
        }

    def fetch(self, block: Block) -> Block:
        if (source := block.get("source", {})).get("type") != "blob":
            return block
        try:
            data = base64.b64encode(
                (self._folder / Path(source["sha256"]).name).read_bytes()
            ).decode()
        except OSError:
            return {"type": "text", "text": f"[This {block['type']} is no longer stored.]"}
        return block | {
            "source": {"type": "base64", "media_type": source["media_type"], "data": data}
        }
