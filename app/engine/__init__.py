"""One session: its log, its context and its turn loop."""
