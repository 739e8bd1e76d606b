"""A run's settings, and what it keeps in its folder."""
