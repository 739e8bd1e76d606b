"""Matches in play: their turns and clocks, and what each seat is told."""
