"""Shell commands as jobs that outlive a crash of the worker."""
