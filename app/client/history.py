from roost.app.client.transcript import Said, Transcript


class History:
    """Steps through a session's earlier prompts, and back to the draft that was being written."""

    def __init__(self) -> None:
        self._texts: list[str] = []
        self._place = 0

    def step(self, transcript: Transcript, draft: str, direction: int) -> str | None:
        if not self._texts:
            prompts = reversed([entry.text for entry in transcript if isinstance(entry, Said)])
            self._texts = [draft, *dict.fromkeys(prompts)]
        if self._place and not draft:
            self._place = 0  # A recalled prompt was cleared.
        else:
            self._texts[self._place] = draft
        if not 0 <= self._place - direction < len(self._texts):
            return None
        self._place -= direction
        return self._texts[self._place]

    def reset(self) -> None:
        self._texts, self._place = [], 0
