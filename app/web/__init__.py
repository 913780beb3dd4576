"""Remote Control: the desktop in a browser, through textual-serve."""
