"""A recorder in the manner of `arecord`: the default microphone's samples go to stdout."""

import sys

NO_LIBRARY = 127
_BLOCKS_A_SECOND = 25


def main(rate: int) -> None:
    try:
        import sounddevice
    except (ImportError, OSError):
        sys.exit(NO_LIBRARY)
    block = rate // _BLOCKS_A_SECOND
    with sounddevice.RawInputStream(rate, block, channels=1, dtype="int16", latency=0.2) as stream:
        while True:
            sys.stdout.buffer.write(stream.read(block)[0])
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    main(int(sys.argv[1]))
