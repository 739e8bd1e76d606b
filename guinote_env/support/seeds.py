"""Users' seeds, as keys for the engine's randomness."""

import secrets

from guinote_env.support.errors import whole_number

MAX_SEED = 2**63 - 1


def key_from(seed: int | None) -> int:
    """No seed means an unpredictable one."""
    return secrets.randbits(63) if seed is None else whole_number("seed", seed, 0, MAX_SEED)
