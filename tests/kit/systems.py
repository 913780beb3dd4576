"""Where macOS differs from Linux in a way that a test meets."""

import os
import sys

IS_MAC = sys.platform == "darwin"
SED_IN_PLACE = "sed -i ''" if IS_MAC else "sed -i"
ODD_NAME = "café" if IS_MAC else os.fsdecode(b"caf\xe9")
"""A file name that is not UTF-8, where the file system takes one."""
LINUX_PACKAGES = ("arecord", "bwrap", "chromium", "libportaudio2", "pulseaudio")
"""Tests that need one of these run only on Linux."""
