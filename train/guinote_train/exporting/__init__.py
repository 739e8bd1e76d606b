"""From a run to a file that plays without torch."""
