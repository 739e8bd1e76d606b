"""`guinote reset-password`"""

from pathlib import Path
from typing import Annotated

import typer


def reset_password(
    name: Annotated[str, typer.Argument(help="The account's name.")],
    data: Annotated[Path, typer.Option(help="The folder of the database.")] = Path("~/.guinote"),
) -> None:
    """Print a new password for a player of your table who has forgotten his."""
    import guinote_table

    print(guinote_table.reset_password(name, data))
