"""Reaching the worker, which may have to be started or waited for."""

import time
from collections.abc import Callable

from roost.app.config.errors import RoostError
from roost.app.config.runtime import Runtime
from roost.app.protocol.link import Link

_START_SECONDS = 60
_MOST_STARTS = 3
_QUIET_SECONDS = 5


class Dialer:
    """Call `attempt` until it gives a link or raises. Each call blocks only briefly."""

    def __init__(self, runtime: Runtime, on_wait: Callable[[str], object]) -> None:
        self._runtime = runtime
        self._on_wait = on_wait
        self._deadline = time.monotonic() + _START_SECONDS
        self._starts = 0

    def attempt(self) -> Link | None:
        if time.monotonic() > self._deadline or self._starts > _MOST_STARTS:
            raise self._failure()
        try:
            link = Link.dial(self._runtime)
        except TimeoutError:
            self._get_supervisor("The background service is not answering, and will be restarted")
            return None
        if link and link.is_usable:
            return link
        if link:
            self._wait_for_restart(link)
        else:
            self._get_supervisor("Waiting for the background service to start")
            time.sleep(0.01)
        return None

    def _get_supervisor(self, reason: str) -> None:
        from roost.app.protocol.service import ensure_service, rouse_service

        self._starts += bool(ensure_service(self._runtime))
        if (waited := _START_SECONDS - self._deadline + time.monotonic()) >= _QUIET_SECONDS:
            rouse_service(self._runtime)
            self._on_wait(f"{reason}: {waited:.0f} s")

    def _wait_for_restart(self, link: Link) -> None:
        link.close()
        if link.welcome.state == "ready":
            raise RoostError(
                f"A newer Roost ({link.welcome.build.path}) runs the background service. "
                "Use that one, or run `roost daemon stop`."
            )
        self._on_wait("The background service is finishing its current work before it restarts.")
        self._deadline = time.monotonic() + _START_SECONDS
        time.sleep(0.1)

    def _failure(self) -> RoostError:
        from roost.app.config.memory import is_memory_low

        cause = " (possibly low memory — free some up and retry)" if is_memory_low() else ""
        log = self._runtime.paths.daemon_log
        return RoostError(f"The background service did not start{cause}. See {log}")
