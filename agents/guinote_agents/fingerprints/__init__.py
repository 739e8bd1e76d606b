"""What a saved result depends on, as texts to store with it and to compare later."""
