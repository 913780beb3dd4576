"""Input that narrows the list rather than starting a session."""

import re
from collections.abc import Callable, Collection

from roost.app.client.agents.words import STATES
from roost.app.protocol.topics.fleet import Row

Filter = Callable[[Row], bool]
_TERM = re.compile(r"([as]):(\S*)", re.IGNORECASE)
_NUMBER = re.compile(r"#(\d+)")
_URL = re.compile(r"https?://\S+")


def filter_for(text: str, rows: Collection[Row]) -> Filter | None:
    """None if the text is a task. So is a URL that no row knows."""
    text = text.strip()
    if text[:2].lower() in ("a:", "s:"):
        terms = [term for word in text.split() if (term := _TERM.fullmatch(word))]
        if len(terms) == len(text.split()):
            return lambda row: all(_has(row, t[1].lower(), t[2].lower()) for t in terms)
    if number := _NUMBER.fullmatch(text):
        return lambda row: any(pull.label[1:] == number[1] for pull in row.pulls)
    if _URL.fullmatch(text):
        for matches in (_on_pull(text), _asked_about(text)):
            if any(map(matches, rows)):
                return matches
    return None


def _has(row: Row, kind: str, value: str) -> bool:
    if kind == "a":
        return bool(row.agent) and row.agent.lower().startswith(value)
    others = {"blocked": ("waiting",), "done": ("completed",)}.get(row.state, ())
    return any(n.startswith(value) for n in (row.state, STATES[row.state][0].lower(), *others))


def _on_pull(url: str) -> Filter:
    # A link to one of its tabs or comments names the pull request too.
    return lambda row: any(re.match(re.escape(pull.url) + r"($|[/?#])", url) for pull in row.pulls)


def _asked_about(url: str) -> Filter:
    whole = re.compile(re.escape(url) + r"(?![\w-])")
    return lambda row: bool(whole.search(row.prompt))
