"""How the body of a dialog is drawn. The user may be about to approve it, so nothing is hidden."""

from collections.abc import Iterator

from roost.app.client.pieces import Splitter
from roost.app.protocol.dialogs import Body, Code, Diff, Prose, Table
from roost.app.protocol.text import revealed
from roost.widgets.render.diff import diff_parts
from roost.widgets.render.parts import Gap, Listing, Markdown, Part, Text, chunks

_TERM_WIDTH = 17


def body_parts(body: tuple[Body, ...]) -> Iterator[Part]:
    for index, section in enumerate(body):
        if index and not isinstance(section, Code) and not isinstance(body[index - 1], Code):
            yield Gap()
        match section:
            case Prose(is_markdown=True):
                yield from _markdown_parts(section)
            case Prose():
                yield from (Text((chunk, "text")) for chunk in chunks(revealed(section.text)))
            case Code():
                yield from (
                    Listing(chunk, section.language) for chunk in chunks(revealed(section.text))
                )
            case Diff(hunks=()):
                yield Text(("No lines change.", "muted"))
            case Diff():
                yield from diff_parts(section, is_for_approval=True)
            case Table():
                if section.title:
                    yield Text((section.title, "text bold"))
                longest = max((len(term) + 2 for term, _ in section.rows), default=0)
                width = min(max(longest, _TERM_WIDTH), 2 * _TERM_WIDTH)
                for term, meaning in section.rows:
                    yield Text((meaning, "text"), (f"{term} ".ljust(width), "accent"))


def _markdown_parts(prose: Prose) -> Iterator[Part]:
    from roost.widgets.render.whole_markdown import WholeMarkdown  # It loads Pygments.

    first, *rest = Splitter().split(prose.text)
    for piece in (first._replace(is_joined=True), *rest):
        yield WholeMarkdown(piece) if prose.is_to_approve else Markdown(piece)
