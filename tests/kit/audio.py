"""A microphone without a sound card: a private PulseAudio, into which speech is played."""

import ctypes.util
import hashlib
import io
import os
import subprocess
import sys
import tempfile
import wave
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import pytest

from roost.app.config.schema import Voice
from roost.app.voice.messages import RATE
from tests.kit.waiting import eventually, needs

# Read before any test has replaced HOME.
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "roost-tests"
_DOWNLOAD = "roost.app.voice.download"
_PULSE = "pulseaudio -n --exit-idle-time=-1 --use-pid-file=no --disable-shm=yes --realtime=no"


def speech_model():
    """The default one, got as a user gets it, and again whenever that code changes."""
    if sys.version_info >= (3, 15):
        pytest.importorskip("onnxruntime")
    code = Path(find_spec(_DOWNLOAD).origin)  # It is slow to import.
    digest = hashlib.sha256(code.read_bytes() + code.with_name("conversion.py").read_bytes())
    folder = CACHE / f"whisper-{digest.hexdigest()[:8]}"
    if not folder.exists():
        command = [sys.executable, "-m", _DOWNLOAD, "fetch", Voice().model, folder]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return folder


def spoken(text):
    """A WAV file's bytes."""
    needs("espeak-ng")
    command = ["espeak-ng", "-v", "en-us", "-s", "150", "--stdout", text]
    return subprocess.run(command, capture_output=True, check=True).stdout


def samples_of(text, pause):
    """As a recorder gives them, followed by some seconds of silence."""
    import numpy as np

    with wave.open(io.BytesIO(spoken(text))) as file:
        samples = np.frombuffer(file.readframes(file.getnframes()), "<i2")
        times = np.arange(0, len(samples), file.getframerate() / RATE)
    resampled = np.interp(times, np.arange(len(samples)), samples)
    return np.pad(resampled, (0, int(pause * RATE))).astype("<i2").tobytes()


class Microphone:
    def __init__(self, folder):
        (folder / "asound.conf").write_text("pcm.!default { type pulse }\n")
        self.env = {
            "PULSE_SERVER": f"unix:{folder}/socket",
            "ALSA_CONFIG_PATH": str(folder / "asound.conf"),
        }
        own = {"PATH": os.environ["PATH"], "HOME": str(folder), "XDG_RUNTIME_DIR": str(folder)}
        self._env = self.env | own
        modules = (
            "module-null-sink sink_name=mic rate=16000 channels=1 norewinds=1",
            f"module-native-protocol-unix socket={folder}/socket auth-anonymous=1",
        )
        command = [*_PULSE.split(), *(f"--load={module}" for module in modules)]
        self._server = subprocess.Popen(command, env=self._env, stderr=subprocess.DEVNULL)
        eventually((folder / "socket").exists)

    def play(self, wav):
        """Returns when it has been heard."""
        command = ["paplay", "--device=mic", "--latency-msec=60"]
        subprocess.run(command, input=wav, env=self._env, check=True)

    def unplug(self):
        self._server.kill()
        self._server.wait()


@contextmanager
def microphone_of(machine):
    needs("pulseaudio")
    if not ctypes.util.find_library("portaudio"):
        needs("libportaudio2")
    # Not in the test's own folder, whose name may be too long for a socket.
    with tempfile.TemporaryDirectory() as folder:
        microphone = Microphone(Path(folder))
        machine.env |= microphone.env
        try:
            yield microphone
        finally:
            microphone.unplug()
