"""Proximal policy optimisation. Start with `update`."""
