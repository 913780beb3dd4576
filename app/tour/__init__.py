"""`roost tour`: the real program on a throw-away project, with a scripted model."""
