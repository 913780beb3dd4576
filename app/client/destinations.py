"""What the command line and a front end say to each other. It loads before either is slow."""

from pathlib import Path
from typing import NamedTuple

from roost.app.config.errors import RoostError


class TheList(NamedTuple):
    under: Path | None = None


class TourWanted(RoostError):
    """Ends the front end, so that the tour can have the terminal."""
