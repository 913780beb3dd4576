"""Dictation's delay and accuracy. The speech is synthetic: two Piper voices."""

import asyncio
import io
import re
import shutil
import statistics
import threading
import time
import wave
from collections import Counter
from functools import cache
from itertools import takewhile
from pathlib import Path

import psutil
from rapidfuzz.distance import Indel, Levenshtein

from benchmarks.keys import echo
from benchmarks.scenarios import scenario, warm_up
from roost.app.voice.recogniser import Recogniser
from tests.kit import eventually, say
from tests.kit.audio import CACHE, microphone_of, speech_model

# About Python's asyncio package, which stands for the user's project.
SENTENCES = """
Why does `run_until_complete` hang when the loop is already closed?
Replace the thread with `call_soon_threadsafe` and run the tests again.
The `StreamReader` class should raise an error when the limit is exceeded.
Add a docstring to the `create_task` function and commit the change.
Look at how `set_exception_handler` deals with a cancelled future.
Write a regression test for the timeout, then open a pull request.
Move the retry logic out of `BaseEventLoop` into its own module.
Check that the JSON output is valid and that localhost is still allowed.
Make `get_running_loop` faster without changing what it returns.
The `connection_lost` method is called twice when the socket is reset.
Rebase my branch on main and resolve the conflicts in the lock file.
Explain the difference between `TaskGroup` and gather in plain words.
Use `run_in_executor` for the slow lookup so that nothing blocks.
Delete the unused imports and sort the rest with the linter.
If the buffer is full, the `pause_reading` method must stop the transport.
Profile the subprocess code and tell me where the memory goes.
Rename `add_done_callback` everywhere, but keep the old name working.
Do not close the event loop until every pending task has finished.
Log a warning from `create_subprocess_exec` if the program is missing.
Summarise what changed since yesterday and list the failing tests.
""".strip().splitlines()
_VOICES = ("ljspeech", "john")
_PAUSE_SECONDS = 0.4
_REPEAT_SECONDS = 0.03


def _words(text):
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())


@cache
def _voice(name):
    from huggingface_hub import hf_hub_download
    from piper import PiperVoice

    file = f"en/en_US/{name}/medium/en_US-{name}-medium.onnx"
    paths = [
        hf_hub_download("rhasspy/piper-voices", file + end, cache_dir=CACHE)
        for end in ("", ".json")
    ]
    return PiperVoice.load(*paths)


@cache
def _clip(sentence, voice):
    """Samples at 16 kHz."""
    from faster_whisper import decode_audio

    said = re.sub(r"`(\w+)`", lambda name: " ".join(_words(name[1])), sentence)
    with wave.open(file := io.BytesIO(), "wb") as wav:
        _voice(voice).synthesize_wav(said, wav)
    return (decode_audio(io.BytesIO(file.getvalue())) * 30_000).astype("<i2").tobytes()


def _speech(seconds):
    """A WAV file of at least that length, and its sentences."""
    clips, said, pause = [], [], bytes(int(_PAUSE_SECONDS * 32_000))
    for voice in _VOICES * 2:
        for sentence in SENTENCES:
            if len(pause.join(clips)) < seconds * 32_000:
                clips.append(_clip(sentence, voice))
                said.append(sentence)
    with wave.open(file := io.BytesIO(), "wb") as wav:
        wav.setparams((1, 2, 16_000, 0, "NONE", ""))
        wav.writeframes(pause.join(clips))
    return file.getvalue(), said


def _as_project(machine):
    source = Path(asyncio.__file__).parent
    shutil.copytree(source, machine.repo / "asyncio", ignore=shutil.ignore_patterns("__pycache__"))


def _error_rate(references, results):
    pairs = zip(map(_words, references), map(_words, results), strict=True)
    errors = sum(Levenshtein.distance(*pair) for pair in pairs)
    return 100 * errors / len(_words(" ".join(references)))


def _sentences_lost(sentences, result):
    """Those with under half of their words in the result, in order."""
    owners = [number for number, text in enumerate(sentences) for _ in _words(text)]
    edits = Indel.editops(_words(" ".join(sentences)), _words(result))
    missing = Counter(owners[edit.src_pos] for edit in edits if edit.tag == "delete")
    return sum(count > owners.count(number) / 2 for number, count in missing.items())


@scenario
def recognition(machine):
    _as_project(machine)
    references = SENTENCES * len(_VOICES)
    clips = [_clip(sentence, voice) for voice in _VOICES for sentence in SENTENCES]
    (elsewhere := machine.home / "empty").mkdir()

    async def transcribe(directory):
        recogniser, results = Recogniser(speech_model(), machine.env), []
        for clip in clips:
            with recogniser.transcribe("en", str(directory), "") as transcription:
                transcription.add(clip)
                transcription.end()
                results.append([heard.text async for heard in transcription][-1])
        return results

    figures = {}
    for where, directory in (("in the project", machine.directory), ("elsewhere", elsewhere)):
        results = asyncio.run(transcribe(directory))
        wanted = [set(re.findall(r"`(\w+)`", text)) for text in references]
        written = [set(re.findall(r"\b\w+(?:_|[a-z][A-Z])\w+", text)) for text in results]
        figures |= {
            f"Word error rate {where} (%)": _error_rate(references, results),
            f"Identifiers exact {where}, of {sum(map(len, wanted))}": sum(
                map(len, map(set.intersection, wanted, written))
            ),
            f"Wrong identifiers {where}": sum(map(len, map(set.difference, written, wanted))),
        }
    return figures


def _hold_while(terminal, microphone, wav):
    """The seconds from the last repeat of the key to the text."""
    playing = threading.Thread(target=microphone.play, args=[wav])
    while not playing.ident or playing.is_alive():
        terminal.type(" ")
        released = time.monotonic()
        time.sleep(_REPEAT_SECONDS)
        if not playing.ident and "● rec" in terminal.screen:
            playing.start()
    eventually(lambda: not re.search("● rec|transcribing", terminal.screen), patience=60)
    return terminal.chunks[-1][0] - released


@scenario
def dictation(machine):
    _as_project(machine)
    speeches = {seconds: _speech(seconds) for seconds in (10, 60, 120)}
    machine.home.write(".roost/settings.json", {"voice": {"model": str(speech_model())}})
    warm_up(machine)
    figures = {}
    with microphone_of(machine) as microphone, machine.terminal() as terminal:
        terminal.see("context")
        terminal.type("/voice hold\r")
        terminal.see("hold space to speak")
        for seconds, (wav, said) in speeches.items():
            delay = _hold_while(terminal, microphone, wav)
            machine.model.will(say(f"Heard {seconds}."))
            terminal.type("\r")
            terminal.see(f"Heard {seconds}.")
            lost = _sentences_lost(said, machine.model.last.text.rpartition("\n")[2])
            figures[f"{seconds} s of speech: release to text (ms)"] = delay * 1000
            figures[f"{seconds} s of speech: sentences lost, of {len(said)}"] = lost
        children = psutil.Process(terminal.process.pid).children()
        (listener,) = (c for c in children if "roost.app.voice.listener" in c.cmdline())
        figures["The recogniser's memory, RSS (MB)"] = listener.memory_info().rss / 1e6
        figures["Key echo while recognising, p50 (ms)"] = _echo(
            terminal, microphone, speeches[10][0]
        )
    return figures


def _echo(terminal, microphone, wav):
    terminal.type("/voice tap\r")
    terminal.see("tap space to speak")
    terminal.type(" ")
    terminal.see("● rec")
    (playing := threading.Thread(target=microphone.play, args=[wav])).start()
    return statistics.median(takewhile(lambda _: playing.is_alive(), echo(terminal)))
