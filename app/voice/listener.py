"""The recogniser's process: orders come on stdin, and words leave on stdout."""

import os
import sys
from pathlib import Path
from queue import SimpleQueue
from threading import Thread

from msgspec import json

from roost.app.voice.hints import hints_for
from roost.app.voice.messages import Audio, Begin, Discard, End, Heard, Order
from roost.app.voice.phrases import Utterance
from roost.app.voice.whisper import Whisper


def main(model: Path) -> None:
    orders: SimpleQueue[Order] = SimpleQueue()
    Thread(target=_take_orders, args=[orders], daemon=True).start()
    whisper = Whisper(model)
    utterances: dict[int, Utterance] = {}
    while True:
        match orders.get():
            case Begin(number, language, directory, context):
                hints = hints_for(Path(directory), context)
                utterances[number] = Utterance(whisper, language, hints)
            case Audio(number, samples):
                utterances[number].add(samples)
                # Behind with the audio, it would only recognise words that are out of date.
                if orders.empty():
                    _report(number, utterances[number], is_final=False)
            case End(number):
                _report(number, utterances[number], is_final=True)
            case Discard(number):
                utterances.pop(number, None)


def _report(number: int, utterance: Utterance, *, is_final: bool) -> None:
    text = utterance.finish() if is_final else utterance.advance()
    sys.stdout.buffer.write(json.encode(Heard(number, text, utterance.quiet_seconds, is_final)))
    sys.stdout.buffer.write(b"\n")
    sys.stdout.buffer.flush()


def _take_orders(orders: SimpleQueue[Order]) -> None:
    decoder = json.Decoder(Order)
    try:
        # Not through sys.stdin, whose lock would hold up the exit after an error.
        with open(0, "rb", closefd=False) as lines:
            for line in lines:
                orders.put(decoder.decode(line))
    finally:
        os._exit(0)  # The client has gone, so nobody wants what is being worked on.


if __name__ == "__main__":
    main(Path(sys.argv[1]))
