"""Speaking the protocol to the worker of another machine."""
