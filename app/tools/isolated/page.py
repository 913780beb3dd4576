"""A downloaded page as Markdown or plain text."""

import io
from html.parser import HTMLParser
from urllib.parse import urljoin

from bs4 import BeautifulSoup, UnicodeDammit
from markdownify import MarkdownConverter

from roost.app.config.encoding import is_binary
from roost.app.tools.errors import ToolError

_UNREAD = ("script", "style", "noscript", "template", "svg", "iframe")
_PIECE = 20_000


def run(url: str, data: bytes, media_type: str, charset: str | None, limit: int) -> str:
    """At most a character more than `limit`."""
    if data.startswith(b"%PDF-"):
        text = _pdf(data, limit)
    elif is_binary(data) or media_type.startswith(("image/", "audio/", "video/")):
        raise ToolError(f"{url} is {media_type or 'binary'}, not a page. Download it with Bash.")
    else:
        is_html = "html" in media_type
        text = (
            UnicodeDammit(data, [charset] if charset else [], is_html=is_html).unicode_markup or ""
        )
        text = _markdown(_start_of(text, limit), url) if is_html else text
    return text.strip()[: limit + 1]


class _TextCounter(HTMLParser):
    """It counts no more than the Markdown will hold."""

    characters = 0
    _unread_depth = 0

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._unread_depth += tag in _UNREAD

    def handle_endtag(self, tag: str) -> None:
        self._unread_depth = max(self._unread_depth - (tag in _UNREAD), 0)

    def handle_data(self, data: str) -> None:
        if not self._unread_depth:
            self.characters += sum(map(len, data.split()))


def _start_of(html: str, limit: int) -> str:
    """Enough to give over `limit` characters. Converting the rest would take seconds."""
    counter, end = _TextCounter(), 0
    while end < len(html) and counter.characters <= limit:
        # Pieces grow, since the parser starts again on an unfinished tag, which may hold a picture.
        start, end = end, end + max(_PIECE, end // 4)
        counter.feed(html[start:end])
    return html[:end]


def _markdown(html: str, url: str) -> str:
    page = BeautifulSoup(html, "html.parser")
    for element in page([*_UNREAD, "img"]):
        element.decompose()
    for link in page.select("a[href]"):
        if str(link["href"]).startswith(("/", ".")) or ":" not in link["href"]:
            link["href"] = urljoin(url, str(link["href"]))
    converter = MarkdownConverter(heading_style="ATX", escape_underscores=False)
    return str(converter.convert_soup(page))


def _pdf(data: bytes, limit: int) -> str:
    from pypdf import PdfReader

    text = ""
    for page in PdfReader(io.BytesIO(data)).pages:
        if len(text := f"{text}\n\n{page.extract_text()}") > limit:
            break
    return text
