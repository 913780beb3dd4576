from roost.app.protocol.records import Record


class WebSearched(Record, tag="web.searched"):
    """A search by the session or one of its subagents, which counts towards its limit."""
