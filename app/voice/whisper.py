"""The speech model, for one phrase at a time. A phrase must fit its window of 30 seconds."""

import os
from pathlib import Path

import numpy as np
from faster_whisper import WhisperModel
from faster_whisper.tokenizer import Tokenizer
from numpy.typing import NDArray

from roost.app.voice.messages import RATE

Samples = NDArray[np.float32]
_MOST_THREADS = 4
_HINT_TOKENS = 120
_CONTEXT_CHARACTERS = 60
# Nobody speaks faster, so this cuts short only a model that has begun to repeat itself.
_TOKENS_A_SECOND = 16
_MOST_TOKENS = 224
_SKETCH_PADDING_SECONDS = 3


class Whisper:
    def __init__(self, folder: Path) -> None:
        threads = 0 if "OMP_NUM_THREADS" in os.environ else min(os.cpu_count() or 1, _MOST_THREADS)
        self._model = WhisperModel(str(folder), "cpu", compute_type="int8", cpu_threads=threads)

    def transcribe(self, phrase: Samples, language: str, hints: list[str], before: str) -> str:
        segments, _ = self._model.transcribe(
            phrase,
            language=language,
            hotwords=self._fitted(hints),
            initial_prompt=self._encode(before[-_CONTEXT_CHARACTERS:])[-_CONTEXT_CHARACTERS:],
            without_timestamps=True,
            beam_size=1,
            best_of=1,
            temperature=(0, 0.4),
            log_prob_threshold=-1.5,
            max_new_tokens=_token_limit(phrase),
        )
        return "".join(segment.text for segment in segments).strip()

    def sketch(self, phrase: Samples, language: str) -> str:
        """Rougher, and several times as fast, because the window is cut down to the phrase."""
        model = self._model
        features = model.feature_extractor(np.pad(phrase, (0, _SKETCH_PADDING_SECONDS * RATE)))
        is_multilingual = model.model.is_multilingual
        tokenizer = Tokenizer(model.hf_tokenizer, is_multilingual, "transcribe", language)
        (result,) = model.model.generate(
            model.encode(features),
            [model.get_prompt(tokenizer, [], without_timestamps=True)],
            beam_size=1,
            no_repeat_ngram_size=3,
            max_length=_token_limit(phrase),
        )
        return str(tokenizer.decode(result.sequences_ids[0])).strip()

    def _encode(self, text: str) -> list[int]:
        return list(self._model.hf_tokenizer.encode(text, add_special_tokens=False).ids)

    def _fitted(self, hints: list[str]) -> str:
        """As many as are worth their time, which each phrase pays again."""
        costs = np.cumsum([len(self._encode(f" {hint},")) for hint in hints])
        fitting = hints[: np.searchsorted(costs, _HINT_TOKENS)]
        return ", ".join(reversed(fitting)) + "." if fitting else ""


def _token_limit(phrase: Samples) -> int:
    return min(int((len(phrase) / RATE + 1) * _TOKENS_A_SECOND), _MOST_TOKENS)
