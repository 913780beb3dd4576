"""Work on untrusted or large input, which runs in a child process with a time limit."""
