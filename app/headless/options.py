"""What the command line asks of print mode itself. What it asks of the session is in `Flags`."""

from typing import Literal

from msgspec import Struct

OutputFormat = Literal["text", "json", "stream-json"]


class Options(Struct):
    output: OutputFormat = "text"
    is_verbose: bool = False
    reads_stream: bool = False
    shows_hooks: bool = False
    forwards_subagent_text: bool = False
    suggests_prompts: bool = False
    replays: bool = False
    cut_after: str | None = None
    dropping: str | None = None

    @property
    def shows_steps(self) -> bool:
        return self.output == "stream-json" or (self.output == "json" and self.is_verbose)
