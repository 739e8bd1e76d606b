"""The game from Python: hands, matches, views, rules and agents."""
