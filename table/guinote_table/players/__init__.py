"""Accounts, and what their players earn."""
