"""The versions of the observation, and where each of its fields lies."""

from guinote_env.engine import observation_v1
from guinote_env.support.errors import one_of

OBSERVATION_VERSIONS = (1,)
# The default stays at 1 when versions are added, so that callers keep their arrays.
DEFAULT_VERSION = 1


def check_version(version: int) -> int:
    return one_of("the observation version", version, OBSERVATION_VERSIONS)


def observation_fields(version: int = DEFAULT_VERSION) -> dict[str, slice]:
    """Where each field lies in an observation. docs/observation.md explains the fields.

    Args:
        version: Of the observation's layout.

    Returns:
        Each field's name and its slice, in order.

    Examples:
        >>> from guinote_env import Game, observation_fields
        >>> observation = Game(seed=7).view(0).observation()
        >>> int(observation[observation_fields()["hand"]].sum())
        6
    """
    check_version(version)
    return dict(observation_v1.OBSERVATION_FIELDS)


def state_fields(version: int = DEFAULT_VERSION) -> dict[str, slice]:
    """Where each field lies in the full state, which shows a critic every seat's cards.

    Args:
        version: Of the observation's layout.

    Returns:
        Each field's name and its slice, in order.
    """
    check_version(version)
    return dict(observation_v1.STATE_FIELDS)
