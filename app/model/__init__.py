"""The Messages API: models, requests, streams and retries."""
