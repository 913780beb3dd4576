"""Best of N: comparing attempts at one task, and landing one."""
