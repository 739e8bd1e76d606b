"""Agents that look ahead, in worlds sampled from their view."""
