"""Trained policies as agents, and their files."""
