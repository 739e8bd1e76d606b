"""HTTP and WebSockets: what may come in, and where it goes."""
