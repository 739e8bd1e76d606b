"""Measurements behind docs/measurements.md. Run them on an idle machine."""
