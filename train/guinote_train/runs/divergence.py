"""A run whose numbers are no longer finite."""

from guinote_env import GuinoteError


class Diverged(GuinoteError):
    pass


def divergence(cause: str) -> Diverged:
    return Diverged(
        f"training has diverged: {cause}. The last good checkpoint is kept. Look for a division or"
        " a logarithm of 0 in a network of your own, or lower ppo.lr and ppo.muon_lr in a new run"
    )
