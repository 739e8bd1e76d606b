"""Plumbing that knows nothing of the game: errors, files, seeds and threads."""
