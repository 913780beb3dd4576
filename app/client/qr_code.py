_BLOCKS = " ▀▄█"


def qr_code(text: str, *, is_on_dark: bool) -> str:
    """Two rows of modules to a line, so that they come out square. It needs the web extra."""
    import segno

    modules = segno.make_qr(text, error="l", boost_error=False).matrix_iter(border=2)
    rows = [[bool(module) != is_on_dark for module in row] for row in modules]
    rows.append([False] * len(rows))  # Their number is always odd.
    return "\n".join(
        "".join(_BLOCKS[top + 2 * bottom] for top, bottom in zip(upper, lower, strict=True))
        for upper, lower in zip(rows[::2], rows[1::2], strict=True)
    )
