"""The `guinote` command. Subcommands import their work when they run, so that help is instant."""

__all__: list[str] = []
