from roost.keymaps.buffer import Buffer, line_start


class Draft(Buffer):
    """What is being written. Each paste or image in it is one character: see `Attachments`."""

    anchor: int | None = None
    """The other end of the selection."""
    _typed_to = -1

    @property
    def is_shell(self) -> bool:
        return self.text.startswith("!")

    @property
    def floor(self) -> int:
        """Where the cursor stops. The `!` of shell mode is drawn as the prompt's sign."""
        return int(self.is_shell)

    def rewrite(self, text: str) -> None:
        self.replace(0, len(self.text), text)

    @property
    def selection(self) -> tuple[int, int]:
        anchor = self.cursor if self.anchor is None else self.anchor
        return min(anchor, self.cursor), max(anchor, self.cursor)

    @property
    def line_start(self) -> int:
        return max(line_start(self.text, self.cursor), self.floor)

    def splice(self, start: int, end: int, new: str = "") -> None:
        self.anchor = None
        super().splice(start, end, new)

    def move(self, to: int, *, selecting: bool = False) -> None:
        if not selecting:
            self.anchor = None
        elif self.anchor is None:
            self.anchor = self.cursor
        self.cursor = max(to, self.floor)

    def checkpoint(self) -> None:
        super().checkpoint()
        self._typed_to = -1

    def undo(self) -> bool:
        self.anchor, self._typed_to = None, -1
        return super().undo()

    def type(self, characters: str) -> None:
        """Typing is undone a word at a time."""
        start, end = self.selection
        if not start == end == self._typed_to or characters.isspace():
            self.checkpoint()
        self.splice(start, end, characters)
        self._typed_to = self.cursor


class Query(Draft):
    """A line in which `!` is only a character."""

    @property
    def is_shell(self) -> bool:
        return False
