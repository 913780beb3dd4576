"""Ranges of versions, as npm writes them."""

from collections.abc import Iterable

from roost.app.config.errors import RoostError


def newest(versions: Iterable[str], ranges: Iterable[str]) -> str | None:
    """The highest version that is in every range."""
    from semantic_version import NpmSpec, Version, validate

    try:
        specs = [NpmSpec(each) for each in ranges]
    except ValueError as error:
        raise RoostError(f"A dependency has a bad range of versions. {error}.") from None
    fitting = (v for v in versions if validate(v) and all(Version(v) in spec for spec in specs))
    return max(fitting, key=Version, default=None)
