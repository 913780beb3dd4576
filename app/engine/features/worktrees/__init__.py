"""Working in a worktree: moving there, staying inside it, and giving it up."""
