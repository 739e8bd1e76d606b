"""A record as a player writes it, with a line for each trick. docs/notation.md describes it."""
