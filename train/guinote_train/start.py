"""The weights that a new run starts from."""

from guinote_agents import load
from guinote_agents.policy.agent import CompiledPolicy
from guinote_agents.policy.file import PolicyHeader
from guinote_agents.policy.onnx import OnnxPolicy
from guinote_agents.policy.runs import is_run
from guinote_agents.policy.shipped import AnyPolicy
from guinote_agents.policy.tensor_file import Arrays
from guinote_agents.specs import plain_path
from guinote_env import GuinoteError
from guinote_env.support.extras import require_extra
from guinote_train.networks.actor_critic import Networks
from guinote_train.networks.agent import NetworkPolicy
from guinote_train.networks.interface import arrays_of, load_into, misfit
from guinote_train.runs.checkpoint import Checkpoint
from guinote_train.runs.objects import is_label
from guinote_train.runs.recipe import Recipe


def load_start(recipe: Recipe, networks: Networks) -> None:
    """Load the actor that `start` names, and a run's critic too if it fits."""
    if recipe.start is None:
        return
    header, weights, critic_weights = _read(recipe.start, recipe.rules.players)
    _check_settings(recipe, header)
    actor, critic = networks["actor"].tensors(), networks["critic"].tensors()
    if critic_weights is None and not header.is_built_in:
        # A model lacks what play does not need, and has constants of its own.
        actor = {name: actor[name] for name in actor if name in weights} or actor
        weights = {name: weights[name] for name in weights if name in actor or _is_weight(name)}
    if fault := misfit(actor, weights):
        raise GuinoteError(
            f"{recipe.start} does not fit {networks['actor']} ({fault}): start from a run of that"
            f" network, or set network.actor to its own, {header.architecture}"
        )
    if critic_weights and not misfit(critic, critic_weights):
        load_into(critic, critic_weights)
    load_into(actor, weights)  # last, since it may share layers with the critic


def _is_weight(name: str) -> bool:
    return name.endswith(("weight", "bias"))


def _read(spec: str, players: int) -> tuple[PolicyHeader, Arrays, Arrays | None]:
    try:
        if (path := plain_path(spec)) and is_run(path):
            run = Checkpoint.read(path)
            return run.actor_header(), run.part("model.actor."), run.part("model.critic.")
        agent = load(spec, 0)
    except GuinoteError as error:
        raise GuinoteError(f"start: {error}; start takes a run's folder or a policy file") from None
    policy = agent.for_players(players) if isinstance(agent, AnyPolicy) else agent
    if isinstance(policy, CompiledPolicy):
        return policy.header, policy.weights, None
    if isinstance(policy, NetworkPolicy):
        return policy.header, arrays_of(policy.actor.tensors()), None
    if not isinstance(policy, OnnxPolicy):
        raise GuinoteError(f"start must be a run or a policy, and {spec} has no weights")
    if policy.header.is_built_in:
        raise GuinoteError(
            f"{spec} holds the built-in network in a form that cannot be trained: start from its"
            " run, or from its .safetensors file"
        )
    require_extra("onnx", "starting from an ONNX model", "onnx", "onnxscript")
    from guinote_train.exporting.onnx_model import weights_in

    return policy.header, weights_in(policy.model), None


def _check_settings(recipe: Recipe, header: PolicyHeader) -> None:
    wanted: dict[str, object] = {"rules.players": header.players}
    if header.is_built_in:
        wanted |= {"network.actor": None, "network.width": header.width}
        wanted |= {"network.blocks": header.blocks}
    elif recipe.network.actor is None:
        is_object = is_label(header.architecture)
        wanted["network.actor"] = "module:Class" if is_object else header.architecture
    settings = recipe.settings()
    changes = [
        f"{name} = {value or 'built-in'}"
        for name, value in wanted.items()
        if settings[name] != value
    ]
    if changes:
        raise GuinoteError(f"to start from {recipe.start}, set {' and '.join(changes)}")
