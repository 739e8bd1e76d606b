"""Cards, actions and positions in words."""
