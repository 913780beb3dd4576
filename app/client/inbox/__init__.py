"""One place for every question that a session is waiting on."""
