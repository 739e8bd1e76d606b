"""Advice on a position, and reviews of whole games."""
