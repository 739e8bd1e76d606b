"""Guiñote in the browser. The web libraries are imported only when a server starts."""

from guinote_table.serving import serve

__all__ = ["serve"]
