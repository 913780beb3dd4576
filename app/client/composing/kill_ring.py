from collections import deque


class KillRing:
    """What Ctrl+K and its kin have cut, newest first."""

    def __init__(self) -> None:
        self._cuts: deque[str] = deque(maxlen=30)

    @property
    def top(self) -> str:
        return self._cuts[0] if self._cuts else ""

    def add(self, text: str) -> None:
        self._cuts.appendleft(text)

    def extend(self, text: str, *, at_start: bool) -> None:
        """Cuts in a row come back as one."""
        top = self._cuts.popleft() if self._cuts else ""
        self.add(text + top if at_start else top + text)

    def rotate(self) -> None:
        self._cuts.rotate(-1)
