"""A recorder in the manner of `arecord`: the default microphone's samples go to stdout."""

import sys

from roost.app.voice.messages import NO_LIBRARY, RATE

_BLOCKS_A_SECOND = 25


def main() -> None:
    try:
        import sounddevice
    except (ImportError, OSError):
        sys.exit(NO_LIBRARY)
    block = RATE // _BLOCKS_A_SECOND
    with sounddevice.RawInputStream(RATE, block, channels=1, dtype="int16", latency=0.2) as stream:
        while True:
            sys.stdout.buffer.write(stream.read(block)[0])
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
