"""What needs no engine to be read: the options of the rules, and training recipes in TOML."""
