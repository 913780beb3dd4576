"""Taking a response off the network, cheaply and under the user's eyes."""

import asyncio
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing
from itertools import count

from roost.app.model.failures import Kind, ModelError
from roost.app.model.retry import Retries
from roost.app.model.stream import Reply, ReplyReader
from roost.app.protocol.events import StreamKind

_SILENCE_WARNING_SECONDS = 20
_DELTAS_BEFORE_PACING = 30
_PACE_SECONDS = 0.1
# Reading what has already arrived never waits, so it would hold up the other sessions.
_CHUNKS_AT_A_STRETCH = 50
_SLOWEST_PACE_SECONDS = 1
_BEATS = (1, 0.5, 0.25, 0.125)
# The most that pacing may add to the time of a long reply that nobody watches.
_UNWATCHED_SLACK = 0.05


class Observer:
    """Sees a request as it happens."""

    @property
    def is_watched(self) -> bool:
        return True

    @property
    def urgency(self) -> int:
        """The highest goes first when a rate limit lifts."""
        return 0

    def began(self, reader: ReplyReader) -> None:
        """An attempt starts. If it is cancelled, `reader` has what arrived."""

    def sending(self, model: str, body: bytes) -> None:
        pass

    def streamed(self, block: int, kind: StreamKind, text: str) -> None:
        pass

    def calling(self, tool: str) -> None:
        pass

    def failed(self, error: ModelError) -> None:
        """An attempt did."""

    def gave_up(self, error: ModelError) -> None:
        pass

    def discarded(self, reply: Reply) -> None:
        """An attempt failed. It may still have been billed."""

    def waiting(self, reason: str) -> None:
        """Why nothing is arriving; empty once something is."""

    def retrying(self, retries: Retries, seconds: float, error: ModelError) -> None:
        pass

    async def back_off(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def look_away(self, seconds: float) -> None:
        """From a reply that is not watched. Others are likely to be taken up again with it."""
        await asyncio.sleep(seconds)

    def warned(self, text: str) -> None:
        pass


async def receive(
    chunks: AsyncGenerator[bytes, None], reader: ReplyReader, observer: Observer
) -> None:
    began, loop, fed = time.monotonic(), asyncio.get_running_loop(), count(1)
    # On a busy machine, time also passes between chunks that had arrived together.
    has_waited = asyncio.Event()
    has_waited.set()
    with _Silence(observer) as silence:
        async with aclosing(chunks):
            async for chunk in chunks:
                # Waking for each token costs more than parsing it. Once the socket has run dry,
                # let a frame's worth gather. This is what sets the frame rate of a reply.
                if (
                    silence.broken() > 0.001
                    and has_waited.is_set()
                    and reader.deltas > _DELTAS_BEFORE_PACING
                    and not reader.is_complete
                ):
                    if observer.is_watched:
                        await asyncio.sleep(_PACE_SECONDS)
                    else:
                        await observer.look_away(_long_pause(began))
                reader.feed(chunk)
                if next(fed) % _CHUNKS_AT_A_STRETCH == 0:
                    await asyncio.sleep(0)
                silence.since = time.monotonic()
                if has_waited.is_set():
                    has_waited.clear()
                    loop.call_soon(has_waited.set)
    if not reader.is_complete:
        raise ModelError(Kind.TRANSIENT, "The server ended the stream in mid-reply.")


def _long_pause(began: float) -> float:
    """It ends on a beat that all replies share, since most of a wake-up's cost is cold caches."""
    now = time.monotonic()
    longest = min((now - began) * _UNWATCHED_SLACK, _SLOWEST_PACE_SECONDS)
    beat = next((beat for beat in _BEATS if beat <= longest), _BEATS[-1])
    return max(longest - (now + longest) % beat, _PACE_SECONDS)


class _Silence:
    """Tells the observer when the server has been quiet for a worrying time."""

    def __init__(self, observer: Observer) -> None:
        self._observer = observer
        self._is_reported = True
        self.since = time.monotonic()

    def __enter__(self) -> "_Silence":
        self._check()
        return self

    def __exit__(self, *_: object) -> None:
        self._timer.cancel()

    def broken(self) -> float:
        """Something arrived. Gives how long the wait was."""
        if self._is_reported:
            self._is_reported = False
            self._observer.waiting("")
        return time.monotonic() - self.since

    def _check(self) -> None:
        quiet = time.monotonic() - self.since
        if quiet >= _SILENCE_WARNING_SECONDS:
            self._is_reported = True
            self._observer.waiting(f"The server has sent nothing for {quiet:.0f} s.")
        wait = _SILENCE_WARNING_SECONDS - quiet % _SILENCE_WARNING_SECONDS
        self._timer: asyncio.TimerHandle = asyncio.get_running_loop().call_later(wait, self._check)
