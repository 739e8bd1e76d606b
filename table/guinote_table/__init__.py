"""Guiñote in the browser. The web libraries are imported only when a server starts."""

from guinote_table.serving import reset_password, serve

__all__ = ["reset_password", "serve"]
