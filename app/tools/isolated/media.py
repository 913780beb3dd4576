"""Images, PDFs and notebooks, turned into content that the API accepts."""

import base64
import io
import json
import re
from pathlib import Path
from typing import Any

from roost.app.config.files import MIB
from roost.app.config.units import size_label
from roost.app.protocol.records import Block, Seen
from roost.app.protocol.text import counted, excerpt, plain_output
from roost.app.tools.errors import ToolError
from roost.app.tools.result import Result
from roost.app.tools.textfile import open_regular

_LARGEST_FILE = 100 * MIB
# Larger images are refused once a conversation holds over 20, and history cannot be changed later.
_LONGEST_SIDE = 2000
_LARGEST_IMAGE = 500_000
_LARGEST_PDF = 10 * MIB
_PAGES_UNASKED = 10
_MOST_PAGES = 20
_MOST_NOTEBOOK_IMAGES = 10


def run(path: Path, pages: str | None, budget: int) -> Result:
    file, stamp = open_regular(path)
    with file:
        if stamp[1] > _LARGEST_FILE:
            raise ToolError(f"{path} is {_too_large(stamp[1], _LARGEST_FILE)}.")
        data = file.read()
    try:
        if path.suffix == ".ipynb":
            return _notebook(data, Seen(str(path), stamp, whole=True), budget)
        if data.startswith(b"%PDF-"):
            return _pdf(data, pages)
        block, size = _image(data)
        return Result(f"An image of {size} pixels.", size, attachments=[block])
    except ToolError:
        raise
    except Exception as error:  # Parsers raise all sorts on a damaged file.
        raise ToolError(f"{path} is damaged and cannot be read: {error}") from None


def _block(kind: str, media_type: str, data: bytes) -> Block:
    encoded = base64.b64encode(data).decode()
    return {"type": kind, "source": {"type": "base64", "media_type": media_type, "data": encoded}}


def _image(data: bytes) -> tuple[Block, str]:
    from PIL import Image, ImageFile, ImageOps

    # Like a browser, overlook damaged metadata, but not damaged pixels.
    ImageFile.LOAD_TRUNCATED_IMAGES = True
    original = Image.open(io.BytesIO(data))
    ImageFile.LOAD_TRUNCATED_IMAGES = False
    size = "{}×{}".format(*original.size)
    image = ImageOps.exif_transpose(original).convert("RGBA")
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    image.save(encoded := io.BytesIO(), "PNG")
    if encoded.tell() <= _LARGEST_IMAGE:
        return _block("image", "image/png", encoded.getvalue()), size
    opaque = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    for quality in (85, 60, 35):
        opaque.save(encoded := io.BytesIO(), "JPEG", quality=quality)
        if encoded.tell() <= _LARGEST_IMAGE:
            break
    return _block("image", "image/jpeg", encoded.getvalue()), size


def _pdf(data: bytes, pages: str | None) -> Result:
    from pypdf import PdfReader, PdfWriter

    reader = PdfReader(io.BytesIO(data))
    if reader.is_encrypted and not reader.decrypt(""):
        raise ToolError("This PDF needs a password.")
    total = len(reader.pages)
    if not pages and total > _PAGES_UNASKED:
        raise ToolError(
            f'This PDF has {total} pages. Choose up to {_MOST_PAGES} with pages, such as "1-5".'
        )
    span = re.fullmatch(r"\s*(\d+)\s*(?:-\s*(\d+)\s*)?", pages or f"1-{total}")
    first, last = (int(span[1]), min(int(span[2] or span[1]), total)) if span else (0, 0)
    if not 1 <= first <= last < first + _MOST_PAGES:
        raise ToolError(
            f'pages must be like "3" or "1-5": at most {_MOST_PAGES}, within 1-{total}.'
        )
    writer = PdfWriter()
    writer.append(reader, pages=(first - 1, last), import_outline=False)
    writer.write(part := io.BytesIO())
    if part.tell() > _LARGEST_PDF:
        raise ToolError(f"Those pages are {_too_large(part.tell(), _LARGEST_PDF)}. Ask for fewer.")
    summary = f"pages {first}–{last} of {total}"
    return Result(
        f"A PDF: {summary}.",
        summary,
        attachments=[_block("document", "application/pdf", part.getvalue())],
    )


def _notebook(data: bytes, seen: Seen, budget: int) -> Result:
    cells = json.loads(data)["cells"]
    parts: list[str] = []
    images: list[Block] = []
    for index, cell in enumerate(cells):
        parts += (
            f"[{cell['cell_type']} cell {cell.get('id', f'cell-{index}')}]",
            "".join(cell["source"]),
        )
        for output in cell.get("outputs", ()):
            parts.append("[output]\n" + excerpt(plain_output(_output_text(output)), 10_000))
            pictures = [
                v
                for kind, v in output.get("data", {}).items()
                if kind in ("image/png", "image/jpeg")
            ]
            if pictures and len(images) < _MOST_NOTEBOOK_IMAGES:
                images.append(_image(base64.b64decode("".join(pictures[0])))[0])
                parts.append(f"[attached image {len(images)}]")
    if len(text := "\n".join(parts)) > budget:
        raise ToolError(
            f"This notebook is over the limit of {budget:,} characters for one Read. "
            "Give offset and limit to read its JSON in parts."
        )
    return Result(
        text or "The notebook has no cells.",
        counted(len(cells), "cell"),
        attachments=images,
        seen=seen,
    )


def _output_text(output: dict[str, Any]) -> str:
    if "traceback" in output:
        return "\n".join(output["traceback"])
    return "".join(output.get("text") or output.get("data", {}).get("text/plain", ""))


def _too_large(size: int, limit: int) -> str:
    return f"{size_label(size)}; the limit is {size_label(limit)}"
