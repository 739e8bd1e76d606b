"""The HTTP and WebSocket routes. All are `async`, so that one thread uses the database."""
