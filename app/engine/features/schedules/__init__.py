"""Prompts that come back later: `/loop`, cron tasks, and wake-ups that the model times."""
