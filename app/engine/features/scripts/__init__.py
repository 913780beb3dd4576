"""What a session does for the script or program that runs it."""
