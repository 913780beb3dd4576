"""Going back to before a prompt: the conversation, the files, or both."""
