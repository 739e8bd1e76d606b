"""A match in the terminal, for `guinote play`."""
