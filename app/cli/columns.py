from collections.abc import Sequence


def in_columns(rows: Sequence[Sequence[str]], figures: int = 0) -> str:
    """The last columns, as many as `figures`, are set to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    pads = [str.ljust] * (len(widths) - figures) + [str.rjust] * figures

    def line(row: Sequence[str]) -> str:
        return "  ".join(pad(text, size) for pad, text, size in zip(pads, row, widths, strict=True))

    return "\n".join(line(row).rstrip() for row in rows)
