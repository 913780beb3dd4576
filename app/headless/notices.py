"""What print mode says on stderr."""

from itertools import takewhile

from roost.app.headless.printer import warn
from roost.app.protocol import records as r
from roost.app.protocol.events import Advised, Attached, Status, decode_event


class Notices:
    _delay = ""

    def apply(self, event: r.Event | None) -> None:
        match event:
            case Advised() | r.Noticed():
                warn(event.text)
            case Status() if event.delay != self._delay:
                self._delay = event.delay
                if event.delay:
                    warn(event.delay)
            case Attached():
                # Start-up hooks may have spoken before this run began to watch.
                newest_first = map(decode_event, reversed(event.page.records))
                openings = (r.SessionStarted, r.SessionReopened)
                ours = takewhile(lambda record: not isinstance(record, openings), newest_first)
                for record in reversed([*ours]):
                    self.apply(record)
