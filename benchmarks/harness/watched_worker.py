"""The real worker, with a watch on its loop: `python watched_worker.py LOCK REPORT`.

A timer beats on the loop, and each late beat is a line of JSON in REPORT. Of the time that it was
`late`, the loop was `held` for as long as this process had a core and the loop was not merely
waiting for one. That counts a thread with the GIL and the collector, and not the machine's load.
`own` is what the loop's thread computed itself.
"""

import asyncio
import faulthandler
import gc
import json
import os
import re
import sys
import threading
import time

_BEAT = 0.002
_WORTH_A_LINE = 0.008
_FRAME = re.compile(r'File "(.*)", line (\d+) in (.*)')


class Watch:
    def __init__(self, report):
        self._report = report
        self._schedule = os.open("/proc/thread-self/schedstat", os.O_RDONLY)
        self._last, self._modules = self._clocks(), len(sys.modules)
        self._collecting, self._places, self._beaten = 0, [], time.monotonic()
        gc.callbacks.append(self._time_collection)
        threading.Thread(target=self._look, daemon=True).start()

    def _clocks(self):
        waiting_for_a_core = int(os.pread(self._schedule, 100, 0).split()[1]) / 1e9
        return time.monotonic() - waiting_for_a_core, time.process_time(), time.thread_time()

    def _time_collection(self, phase, _):
        if phase == "start":
            self._collection_began = time.thread_time()
        else:
            self._collecting += time.thread_time() - self._collection_began

    def beat(self):
        now = self._clocks()
        late, busy = now[0] - self._last[0] - _BEAT, now[1] - self._last[1]
        if late > _WORTH_A_LINE:
            is_import = len(sys.modules) > self._modules or "importlib" in str(self._places)
            stall = {"held": min(late, busy), "late": late, "collecting": self._collecting}
            stall |= {"own": now[2] - self._last[2], "is_import": is_import, "places": self._places}
            print(json.dumps(stall), file=self._report, flush=True)
        self._last, self._modules, self._collecting, self._places = now, len(sys.modules), 0, []
        self._beaten = time.monotonic()
        asyncio.get_running_loop().call_later(_BEAT, self.beat)

    def _look(self):
        """Note where each thread is while a beat is overdue."""
        while True:
            time.sleep(_WORTH_A_LINE)
            if time.monotonic() - self._beaten > _WORTH_A_LINE and len(self._places) < 20:
                self._places += filter(None, map(_place, _stacks()))


def _stacks():
    """Walking a running thread's frames from Python can crash the interpreter."""
    with open(os.memfd_create("stacks"), "r+") as dump:
        faulthandler.dump_traceback(dump)
        dump.seek(0)
        return dump.read().split("\n\n")


def _place(dump):
    """The innermost function, then the innermost of Roost's. Empty for a thread at rest."""
    stack = [" ".join(frame) for frame in _FRAME.findall(dump)]
    ours = [place for place in stack if "/roost/app/" in place or "<frozen importlib" in place]
    if not ours or ours[0].endswith((" main", " _stand_by")):
        return ""
    shown = dict.fromkeys([stack[0], *ours[:3]])
    return " < ".join("/".join(place.split("/")[-2:]) for place in shown)


def main():
    from roost.app.daemon import worker

    serve = worker.Worker.run

    async def serve_watched(self):
        with open(sys.argv[2], "a") as report:
            # From when it begins to serve.
            asyncio.get_running_loop().call_soon(lambda: Watch(report).beat())
            await serve(self)

    worker.Worker.run = serve_watched
    worker.main()


if __name__ == "__main__":
    main()
