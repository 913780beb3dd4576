"""Requests, events and dialogs: all that clients and the worker share."""
