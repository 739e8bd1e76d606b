"""How large a run's checkpoint and its minibatches will get, known before it starts."""

from guinote_agents.policy.tensor_file import MAX_BYTES
from guinote_env import GuinoteError
from guinote_env.lowlevel import CARDS, HISTORY_SHAPE, SUITS
from guinote_env.support.memory import check_memory
from guinote_train.networks.interface import Network
from guinote_train.runs.recipe import PAST_SELVES, Recipe

_BYTES_PER_HAND = 2 * CARDS + HISTORY_SHAPE[0] + 32  # deals, actions, and the rules and a key
_HEADER_BYTES = 2**16


def check_minibatch_memory(recipe: Recipe) -> None:
    """Of the activations that the built-in networks keep for a backward pass. A lower bound."""
    sizes, has_teacher = recipe.network, recipe.teacher is not None
    actor = sizes.width * (sizes.blocks + 1) * (1 if has_teacher else recipe.ppo.actor_share)
    critic = sizes.critic_width * (sizes.critic_blocks + 1) * recipe.ppo.critic_share
    units = (0 if sizes.actor else actor) + (0 if sizes.critic or has_teacher else critic)
    check_memory(
        int(recipe.ppo.minibatch * units * (SUITS + 3) * 4),  # the rows of `Layers`, in float32
        f"a minibatch of {recipe.ppo.minibatch:,} decisions",
        "lower ppo.minibatch, or make the networks smaller",
    )


def check_checkpoint_size(recipe: Recipe, actor: Network, learnt: int) -> None:
    if (size := checkpoint_size(recipe, actor, learnt)) > MAX_BYTES:
        past = f", or drop `past`, which keeps {PAST_SELVES} actors" * recipe.mix.uses_past
        raise GuinoteError(
            f"this run's checkpoint would reach {size / 2**30:.2f} GiB, and the limit is"
            f" {MAX_BYTES / 2**30:g} GiB: make the actor or the critic smaller{past}"
        )


def checkpoint_size(recipe: Recipe, actor: Network, learnt: int) -> int:
    """`learnt` is the bytes of all the weights and of their optimisers."""
    # A user's actor is stored as an ONNX model too.
    copies = PAST_SELVES * recipe.mix.uses_past + (recipe.network.actor is not None)
    weights = sum(each.nbytes for each in actor.tensors().values())
    return _HEADER_BYTES + learnt + copies * weights + recipe.ppo.hands * _BYTES_PER_HAND
