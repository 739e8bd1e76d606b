"""The vector deck, and pictures of the table."""
