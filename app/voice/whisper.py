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
_SHORTEST_WINDOW = 10 * RATE
_PADDING = 3 * RATE
_LEAST_SCORE = -0.6
_LEAST_VARIETY = 0.8


class Whisper:
    def __init__(self, folder: Path) -> None:
        # With every core, its threads would wait for each other whenever an agent runs a build.
        threads = min(max((os.cpu_count() or 1) // 2, 1), _MOST_THREADS)
        self._model = WhisperModel(str(folder), "cpu", compute_type="int8", cpu_threads=threads)

    def transcribe(self, phrase: Samples, language: str, hints: list[str], before: str) -> str:
        hotwords = self._fitted(hints)
        context = self._encode(before[-_CONTEXT_CHARACTERS:])[-_CONTEXT_CHARACTERS:]
        text, is_sure = self._decode(phrase, language, _SHORTEST_WINDOW, hotwords, context)
        if is_sure:
            return text
        segments, _ = self._model.transcribe(
            phrase,
            language=language,
            hotwords=hotwords,
            initial_prompt=context,
            without_timestamps=True,
            beam_size=1,
            best_of=1,
            temperature=(0, 0.4),
            log_prob_threshold=-1.5,
            max_new_tokens=_token_limit(phrase),
        )
        return "".join(segment.text for segment in segments).strip()

    def sketch(self, phrase: Samples, language: str) -> str:
        """Rougher and faster, for showing while the user speaks."""
        return self._decode(phrase, language, 0, "", [], no_repeat_ngram_size=3)[0]

    def _decode(
        self,
        phrase: Samples,
        language: str,
        window: int,
        hotwords: str,
        context: list[int],
        **options: int,
    ) -> tuple[str, bool]:
        """The words, and whether to trust them.

        Cutting the window down to the phrase takes a third of the time. The model was not trained
        that way, and now and then loses its place or repeats itself.
        """
        model, limit = self._model, _token_limit(phrase)
        features = model.feature_extractor(np.pad(phrase, (0, max(window - len(phrase), _PADDING))))
        is_multilingual = model.model.is_multilingual
        tokenizer = Tokenizer(model.hf_tokenizer, is_multilingual, "transcribe", language)
        prompt = model.get_prompt(tokenizer, context, without_timestamps=True, hotwords=hotwords)
        (result,) = model.model.generate(
            model.encode(features),
            [prompt],
            beam_size=1,
            # It generates no more than half of this.
            max_length=max(len(prompt), limit) + limit,
            return_scores=True,
            **options,
        )
        tokens = result.sequences_ids[0]
        triples = [*zip(tokens, tokens[1:], tokens[2:], strict=False)]
        is_repeating = len(tokens) >= limit or len({*triples}) < _LEAST_VARIETY * len(triples)
        is_sure = result.scores[0] > _LEAST_SCORE and not is_repeating
        return tokenizer.decode(tokens).strip(), is_sure

    def _encode(self, text: str) -> list[int]:
        return list(self._model.hf_tokenizer.encode(text, add_special_tokens=False).ids)

    def _fitted(self, hints: list[str]) -> str:
        """As many as are worth their time, which each phrase pays again."""
        costs = np.cumsum([len(self._encode(f" {hint},")) for hint in hints])
        fitting = hints[: np.searchsorted(costs, _HINT_TOKENS)]
        return ", ".join(reversed(fitting)) + "." if fitting else ""


def _token_limit(phrase: Samples) -> int:
    return min(int((len(phrase) / RATE + 1) * _TOKENS_A_SECOND), _MOST_TOKENS)
