"""Line mode: the front end for screen readers and plain scrollback. It only ever appends."""
