"""Work on untrusted input, which runs in a child process with a time limit."""
