"""A position without its history, as an app has it. docs/positions.md describes it."""
