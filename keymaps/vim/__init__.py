"""Vim's keys as a state machine over a `Buffer`. `machine.Vim` is the way in."""
