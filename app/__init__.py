"""Everything but the drawing: the command line, the front ends and the agent."""
