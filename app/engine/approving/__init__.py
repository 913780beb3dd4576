"""Settling whether a call runs, once policy has spoken, and acting on the answer."""
