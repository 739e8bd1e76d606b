"""What the trainer asks of a network, and the built-in one."""
