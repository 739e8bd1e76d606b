"""From a run to a policy file."""

import os
from pathlib import Path

from guinote_agents.policy_file import read_policy, write_policy
from guinote_env import GuinoteError
from guinote_train.checkpoint import Checkpoint


def export(
    run: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    sample: bool = False,
    force: bool = False,
) -> Path:
    """Write the actor of a run's last checkpoint. With `sample` it draws its actions at random.

    `force` lets it replace an existing policy file. It never replaces any other file.
    """
    header, weights = Checkpoint.read(Path(run)).policy(sample=sample)
    path = Path(out)
    if path.exists():
        try:
            read_policy(path)
        except GuinoteError:
            raise GuinoteError(
                f"{path} exists and is no policy file: choose another --out"
            ) from None
        if not force:
            raise GuinoteError(f"{path} exists: choose another --out, or add --force to replace it")
    write_policy(path, header, weights)
    return path
