"""Cutting speech at its pauses, so that little is left to recognise when it ends."""

from typing import NamedTuple

import numpy as np
from faster_whisper.vad import VadOptions, get_speech_timestamps

from roost.app.voice.hints import Hints
from roost.app.voice.languages import joined
from roost.app.voice.messages import RATE
from roost.app.voice.whisper import Samples, Whisper

# The model invents words for silence and noise, so it gets only what this finds to be speech.
_SPEECH = VadOptions(
    min_speech_duration_ms=100,
    min_silence_duration_ms=200,
    max_speech_duration_s=12,
    speech_pad_ms=180,
)
# A shorter phrase is recognised again with what follows it, which gives better words and stops.
_SHORTEST_PHRASE = 4 * RATE
_LONGEST_PHRASE = 13 * RATE
# Across a longer one, the model takes a sentence like the one before it for an echo, and drops it.
_LONGEST_PAUSE = RATE // 4
_SKETCH_EVERY = RATE
_LEAD_IN = RATE
# The detector's idea of where speech ended shifts by a frame or two as more audio comes.
_SAME_END = RATE // 10


class Span(NamedTuple):
    start: int
    end: int


class Utterance:
    def __init__(self, whisper: Whisper, language: str, hints: Hints) -> None:
        self._whisper, self._language, self._hints = whisper, language, hints
        self._audio: Samples = np.zeros(0, np.float32)
        """What comes after the settled words."""
        self._settled = ""
        self._guess = ""
        """The words of `_audio`, as far as `_guessed_to`."""
        self._guessed_to = 0
        self._is_guess_careful = False
        self._quiet = 0

    @property
    def quiet_seconds(self) -> float:
        return self._quiet / RATE

    def add(self, block: bytes) -> None:
        samples = np.frombuffer(block, "<i2").astype(np.float32) / 2**15
        self._audio = np.concatenate([self._audio, samples], dtype=np.float32)
        self._quiet += len(samples)

    def advance(self) -> str:
        """Do the most useful piece of work, and give the words so far."""
        if not (spans := self._speech()):
            self._drop(max(len(self._audio) - _LEAD_IN, 0))
            return self._text
        self._quiet = len(self._audio) - spans[-1].end
        phrase = _first_phrase(spans if self._quiet else spans[:-1])
        if phrase and (phrase.end >= _SHORTEST_PHRASE or self._is_over(phrase, spans)):
            self._settle(phrase)
        elif phrase and self._quiet:
            # Most people stop talking before they let go of the key, so this may be the answer.
            self._recognise(phrase)
        elif len(self._audio) - self._guessed_to >= _SKETCH_EVERY:
            self._guess = self._whisper.sketch(self._audio[:_LONGEST_PHRASE], self._language)
            self._guessed_to, self._is_guess_careful = len(self._audio), False
        return self._text

    def finish(self) -> str:
        while phrase := _first_phrase(self._speech()):
            self._settle(phrase)
        return self._hints.respell(self._settled)

    @property
    def _text(self) -> str:
        return joined(self._settled, self._guess)

    def _speech(self) -> list[Span]:
        return [Span(**span) for span in get_speech_timestamps(self._audio, _SPEECH)]

    def _is_over(self, phrase: Span, spans: list[Span]) -> bool:
        later = (span.start for span in spans if span.end > phrase.end)
        return next(later, len(self._audio)) - phrase.end > _LONGEST_PAUSE

    def _recognise(self, phrase: Span) -> None:
        if not (self._is_guess_careful and abs(phrase.end - self._guessed_to) < _SAME_END):
            audio, hints = self._audio[phrase.start : phrase.end], self._hints.words
            self._guess = self._whisper.transcribe(audio, self._language, hints, self._settled)
            self._guessed_to, self._is_guess_careful = phrase.end, True

    def _settle(self, phrase: Span) -> None:
        self._recognise(phrase)
        self._settled = self._text
        self._drop(phrase.end)

    def _drop(self, samples: int) -> None:
        self._audio = self._audio[samples:]
        self._guess, self._guessed_to, self._is_guess_careful = "", 0, False


def _first_phrase(spans: list[Span]) -> Span | None:
    """As many of them as the model can take at once."""
    if not spans:
        return None
    start, end = spans[0]
    for span in spans[1:]:
        if span.start - end > _LONGEST_PAUSE or span.end - start > _LONGEST_PHRASE:
            break
        end = span.end
    return Span(start, end)
