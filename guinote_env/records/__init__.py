"""Stored hands and matches. docs/records.md defines the format."""
