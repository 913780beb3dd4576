"""A prompt's recordings, and where their words go. A front end draws `phase` and `recording`."""

import asyncio
from typing import TYPE_CHECKING, Any, Literal

from roost.app.client.dictating.setup import is_enabled, recogniser_for, talk_key
from roost.app.client.dictating.talk_key import TalkKey
from roost.app.config.errors import RoostError
from roost.app.protocol.text import printable
from roost.app.voice.languages import count_words, gap, language_code
from roost.keymaps.actions import key_for

if TYPE_CHECKING:
    from roost.app.client.composing.composer import Composer
    from roost.app.client.dictating.recording import Recording

Phase = Literal["", "holding", "opening", "recording", "transcribing", "downloading"]
_FEWEST_WORDS_TO_SEND = 3
_FAILURES_TO_PAUSE = 3
_CONTEXT_CHARACTERS = 4_000


class Dictation:
    is_offered = False
    """Only where prompts are written: words sent to a shell or a dialog would act unread."""

    def __init__(self, composer: "Composer") -> None:
        self.composer = composer
        self.key = TalkKey(self)
        self.download: tuple[int, int] | None = None
        """The model's bytes so far, and in all."""
        self.downloading: asyncio.Task[None] | None = None
        self._recordings: dict[Recording, asyncio.Task[None]] = {}
        self._sends: Literal["no", "if enough", "yes"] = "no"
        self._failures = 0

    @property
    def is_on(self) -> bool:
        composer = self.composer
        is_writing = self.is_offered and not (composer.search or composer.launch.in_browser)
        return is_writing and is_enabled(composer.front_end.preferences.settings)

    @property
    def place(self) -> Any:
        """What the draft is for, in a prompt that has several uses."""
        return None

    @property
    def is_key_shared(self) -> bool:
        """Whether a tap of the talk key has another job here, so that it must be held."""
        return False

    def return_to(self, place: Any) -> None:
        """Undo that other job."""

    def set_aside(self, place: Any, text: str) -> None:
        """Keep words for a use that the prompt has since left."""

    @property
    def recording(self) -> "Recording | None":
        """The newest whose words have yet to arrive."""
        return next(reversed(self._recordings), None)

    @property
    def is_listening(self) -> bool:
        return bool(self.recording and not self.recording.is_stopped)

    @property
    def phase(self) -> Phase:
        if self.recording and self.is_listening:
            return "recording" if self.recording.seconds else "opening"
        if self.recording:
            return "transcribing"
        return "holding" if self.key.is_warming_up else "downloading" if self.download else ""

    @property
    def hint(self) -> str:
        settings = self.composer.settings
        if not (self.is_on and talk_key()) or settings.status_line or self.recording:
            return ""
        return f"{'hold' if self.is_key_shared else settings.voice.mode} {talk_key()} to speak"

    def show(self) -> None:
        self.composer.view.show_draft()

    def start(self, place: Any) -> None:
        from roost.app.client.dictating.recording import Recording

        voice = self.composer.settings.voice
        recording = Recording(place, self.show, is_held=voice.mode == "hold" and self.key.is_down)
        self._sends = "if enough" if voice.mode == "tap" or voice.auto_submit else "no"
        self._recordings[recording] = asyncio.create_task(self._dictate(recording))
        self.show()

    def stop(self) -> None:
        if self.recording:
            self.recording.stop()

    def toggle(self) -> None:
        if self.is_listening:
            self.stop()
        else:
            self.start(self.place)

    def discard(self) -> None:
        """The newest recording, or else the download."""
        if task := self._recordings.popitem()[1] if self._recordings else self.downloading:
            task.cancel()
        self._sends = "no"
        self.show()

    def send_when_done(self) -> bool:
        """False if there are no words to wait for."""
        if self.recording:
            self._sends = "yes"
            self.stop()
        return bool(self.recording)

    def hold_back(self) -> None:
        """The user is editing, so the draft is theirs to send."""
        self._sends = "no"

    def lose_keys(self) -> None:
        """No key could stop the microphone now, and what it heard next would be sent unseen."""
        if self.is_listening:
            self.hold_back()
            self.stop()

    def close(self) -> None:
        """What has been heard so far is kept with the draft."""
        self.key.close()
        recordings, self._recordings = self._recordings, {}
        for recording, task in recordings.items():
            task.cancel()
            if recording.words:
                self._insert(recording.place, recording.words)

    async def _dictate(self, recording: "Recording") -> None:
        try:
            words = await self._listen(recording)
            # Words that landed among a new hold's first spaces would strand them.
            await self.key.warm_up.is_over.wait()
        except RoostError as error:
            del self._recordings[recording]
            self._report(error, recording)
        else:
            del self._recordings[recording]
            self._failures = 0
            self._insert(recording.place, words)
            if recording.place == self.place and not self.recording:
                self._send_if_wanted(words)
        self.show()

    async def _listen(self, recording: "Recording") -> str:
        from roost.app.voice.models import Model, require_extra

        composer = self.composer
        launch, settings = composer.launch, composer.settings
        require_extra()
        if not (model := Model(settings.voice.model, launch)).is_here:
            advice = f"/voice {settings.voice.mode} in a session downloads it"
            raise RoostError(f"The speech model is not here yet. {advice}.")
        recogniser = recogniser_for(composer.front_end, model, launch)
        language = language_code(settings.language) or "en"
        context = f"{composer.last_reply()}\n{composer.draft.text}"[-_CONTEXT_CHARACTERS:]
        with recogniser.transcribe(language, launch.directory, context) as transcription:
            return await recording.run(transcription, launch.env)

    def _insert(self, place: Any, words: str) -> None:
        composer, draft, words = self.composer, self.composer.draft, printable(words)
        if place != self.place:
            self.set_aside(place, words)
            return
        composer.end_search()
        start, end = composer.selection
        before, after = draft.text[draft.floor : start], draft.text[end:]
        composer.insert(gap(before, words) + words + gap(words, after))

    def _send_if_wanted(self, words: str) -> None:
        is_enough = self._sends == "if enough" and count_words(words) >= _FEWEST_WORDS_TO_SEND
        if not (is_enough or self._sends == "yes"):
            return
        if self.composer.draft.text.startswith(("!", "/")):
            self.composer.view.flash("Not sent: read a dictated command before you run it.")
        else:
            self.composer.perform("chat:submit")

    def _report(self, error: RoostError, recording: "Recording") -> None:
        from roost.app.voice.microphone import CaptureFailed

        self._sends, message = "no", str(error)
        self._failures = self._failures + 1 if isinstance(error, CaptureFailed) else 0
        if self._failures >= _FAILURES_TO_PAUSE:
            message = f"Voice input is failing repeatedly and has been paused. {message}"
        if recording.words:
            self.composer.kills.add(printable(recording.words))
            message += f" {key_for('editing:yank')} pastes what was heard."
        self.composer.warn(message)
