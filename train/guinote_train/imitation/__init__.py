"""Copying an agent, or the players of a file of records. Start with `update`."""
