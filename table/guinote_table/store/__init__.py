"""The database, and matches as they are stored."""
