"""Many hands at once, for trainers and for the arena."""
