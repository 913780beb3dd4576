"""The pull requests that rows work on."""
