"""The versions of the observation, and where each of its fields lies."""

from guinote_env.engine import observation_v1
from guinote_env.support.errors import one_of

OBSERVATION_VERSIONS = (1,)
# The default stays at 1 when versions are added, so that callers keep their arrays.
DEFAULT_VERSION = 1


def check_version(version: int) -> int:
    return one_of("the observation version", version, OBSERVATION_VERSIONS)


def observation_fields(version: int = DEFAULT_VERSION) -> dict[str, slice]:
    """Each field's slice of an observation, in order."""
    check_version(version)
    return dict(observation_v1.OBSERVATION_FIELDS)


def state_fields(version: int = DEFAULT_VERSION) -> dict[str, slice]:
    """Each field's slice of the full state, in order."""
    check_version(version)
    return dict(observation_v1.STATE_FIELDS)
