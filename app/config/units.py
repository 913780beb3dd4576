"""Money and sizes in words, for screens and for the worker's messages alike."""

_MIB = 1 << 20
_ROUND_SIZES = {"GB": 10**9, "MiB": _MIB, "MB": 10**6, "KiB": 1 << 10}


def dollars_label(cost: float | None) -> str:
    if cost is None:
        return "cost unknown"
    return "<$0.01" if 0 < cost < 0.005 else f"${cost:.2f}"


def rough_size_label(size: int) -> str:
    if size < 999_500:
        return f"{max(size / 1e3, 1):.0f} kB"
    return f"{size / 1e6:,.1f} MB".replace(".0 ", " ")


def size_label(size: int) -> str:
    """For a limit, which is exact in the unit that it was set in, or for what is held to one."""
    for unit, step in _ROUND_SIZES.items():
        if size and not size % step and size // step < 10_000:
            return f"{size // step:,} {unit}"
    return f"{size / _MIB:,.1f} MiB" if size >= _MIB else f"{size:,} bytes"
