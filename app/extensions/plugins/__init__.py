"""Loading, installing and writing plugins. `config.plugins` finds them.

All of it blocks, so the worker calls it on a thread.
"""
