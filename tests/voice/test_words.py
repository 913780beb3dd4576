import numpy as np
import pytest

from roost.app.voice.hints import hints_for
from roost.app.voice.languages import count_words, joined, language_code
from roost.app.voice.messages import RATE
from roost.app.voice.recogniser import Recogniser
from roost.app.voice.respelling import Respeller
from tests.kit.audio import samples_of, speech_model

NAMES = ["parse_retry_header", "is_valid", "SessionStore", "session.py", "in_the_way", "Project"]


@pytest.mark.parametrize(
    ("heard", "written"),
    [
        ("Call parse retry header first.", "Call parse_retry_header first."),
        ("Parse-retry header", "parse_retry_header"),
        ("Open session dot py.", "Open session.py."),
        ("The session store class", "The SessionStore class"),
        ("function is valid", "function is_valid"),
        ("is underscore valid", "is_valid"),
        ("It is valid in the way a project is.", None),
        ("First parse. Retry header next.", None),
        ("Keep parse_retry_header and session.py.", None),
    ],
)
def test_code_words_are_spelt_as_the_code_spells_them(heard, written):
    assert Respeller(NAMES).respell(heard) == (written or heard)


def test_hints_come_from_the_project(repo):
    repo.git("checkout", "-qb", "größe-prüfen")
    repo.write("auth/tokens.py", "def refresh_token_pair(userId): ...")
    repo.write(".gitignore", "out/\n")
    repo.write("out/bundle.js", "minifiedName")
    repo.write(".env", "SECRET_VALUE=1")
    words = hints_for(repo.path, "I changed load_cart.").words
    assert words[:3] == ["project", "größe-prüfen", "load_cart"]
    assert {"tokens.py", "refresh_token_pair", "userId", "OAuth"} <= {*words}
    assert not {"minifiedName", "bundle.js", "SECRET_VALUE"} & {*words}


def test_languages_and_their_words():
    settings = [None, "Japanese", "pt-BR", "Español", "nb_NO", "Brazilian Portuguese", "Klingon"]
    assert [*map(language_code, settings)] == ["en", "ja", "pt", "es", "no", "pt", None]
    sentences = ["fix the bug", "このバグを直して", "请修复这个错误", "ช่วยแก้ไขข้อผิดพลาดนี้"]
    assert all(count_words(sentence) >= 3 for sentence in sentences)
    assert all(count_words(word) < 3 for word in ["yes, please .", "はい。", "好的", "ขอบคุณ"])
    assert [joined("a.", "B"), joined("直して。", "次に")] == ["a. B", "直して。次に"]


async def test_like_sentences_outlast_the_models_window_and_noise_is_nothing(machine):
    things = ["window", "garden", "kitchen"]
    sentences = (f"We went to the {thing} with all the family." for thing in things)
    speech = b"".join(samples_of(text, pause=8) for text in sentences)
    assert len(speech) / 2 > 30 * RATE
    recogniser = Recogniser(speech_model(), machine.env)

    async def words_of(samples):
        with recogniser.transcribe("en", str(machine.directory), "") as transcription:
            transcription.add(samples)
            transcription.end()
            return [heard.text async for heard in transcription][-1]

    assert (await words_of(speech)).lower().count("family") == len(things)
    with recogniser.transcribe("en", str(machine.directory), "") as transcription:
        transcription.add(bytes(2 * 16 * RATE))
        assert (await transcription.news.get()).quiet_seconds == 16
    noise = np.random.default_rng(1).normal(0, 3000, 5 * RATE)
    assert await words_of(noise.astype("<i2").tobytes()) == ""
