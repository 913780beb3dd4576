"""What auto mode's classifier is told to allow and to block."""
