"""What the trainer asks of any torch module. docs/networks.md tells it to users."""

import copy
import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any, Self, TypeAlias, TypeVar

import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from guinote_env import GuinoteError, observation_fields
from guinote_env.lowlevel import ACTIONS, DECLARE, MAX_SEATS, OBSERVATION_SIZE, STATE_SIZE
from guinote_env.support.errors import brief, nearest
from guinote_train.networks.devices import Device

Tensors: TypeAlias = dict[str, Tensor]
Columns: TypeAlias = Mapping[str, Tensor]  # by name, a row for each decision
Arrays: TypeAlias = Mapping[str, NDArray[Any]]
Module = TypeVar("Module", bound=nn.Module)

POOL_BITS = 8
# For the critic: which places after the mover hold a frozen agent, then which of the pool it is.
LINEUP_SIZE = MAX_SEATS + POOL_BITS

_SEEN = ("observation", "action_mask", "history")
_HIDDEN = ("state", "lineup")
_RESULTS = ("action", "outcome")
_SYNONYMS = {"mask": "action_mask"}
_DTYPES = {"action_mask": torch.bool, "history": torch.long, "action": torch.long}


@contextmanager
def blaming(network: object, where: str) -> Iterator[None]:
    """Around a user's code."""
    try:
        yield
    except GuinoteError:
        raise
    except (Exception, SystemExit) as error:
        raise GuinoteError(
            f"{network} fails in {where} ({type(error).__name__}: {error}):"
            " set GUINOTE_TRACEBACK=1 to see where"
        ) from error


class _Detaching(TorchFunctionMode):
    """A module may keep an activation for its `loss`, and torch would refuse to copy that."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is Tensor.__deepcopy__ and not args[0].is_leaf:
            return args[0].detach()
        return func(*args, **kwargs or {})


def copy_of(module: Module, shared: Iterable[Tensor] = ()) -> Module:
    with blaming(module, "copy.deepcopy"), _Detaching():
        return copy.deepcopy(module, {id(each): each for each in shared})


def arrays_of(tensors: Mapping[str, Tensor]) -> dict[str, NDArray[Any]]:
    """Copies."""
    return {name: each.numpy(force=True).copy() for name, each in tensors.items()}


def misfit(tensors: Mapping[str, Tensor], arrays: Arrays) -> str | None:
    """Why these arrays cannot be loaded into those tensors."""
    for name in {**tensors, **arrays}:
        if name not in arrays or name not in tensors:
            return f"{name} is {'missing from' if name in tensors else 'only in'} the file"
        if arrays[name].shape != tensors[name].shape:
            return f"{name} is stored as {arrays[name].shape}, not {tuple(tensors[name].shape)}"
    return None


def load_into(tensors: Mapping[str, Tensor], arrays: Arrays) -> None:
    for name, tensor in tensors.items():
        tensor.copy_(torch.tensor(arrays[name]))


class Network(nn.Module):
    """An actor or a critic: it feeds a module what that asks for, and checks what comes back."""

    observation_filter: Tensor
    state_filter: Tensor
    action_mask_filter: Tensor

    def __init__(self, module: nn.Module, role: str, name: str) -> None:
        super().__init__()
        self.module, self.role, self.name, self._half_on = module, role, name, ""
        if isinstance(module, torch.jit.ScriptModule):
            raise GuinoteError(
                f"{self} is scripted, which hides its inputs' names: pass the module as it was"
                " before torch.jit.script or torch.jit.trace"
            )
        for label, each in self.module.state_dict(keep_vars=True).items():
            is_real = torch.is_tensor(each) and (each.is_floating_point() or each.is_complex())
            if is_real and each.dtype != torch.float32:
                raise GuinoteError(
                    f"{self} holds {label} as {each.dtype}, and weights are kept as float32: call"
                    " module.float(). On a GPU the trainer computes in bfloat16 by itself"
                )
        self.inputs = self._requests(module.forward, _SEEN + _HIDDEN)
        if role == "actor" and (hidden := set(self.inputs.values()) & set(_HIDDEN)):
            raise GuinoteError(
                f"{self} asks for `{min(hidden)}`, which its seat cannot see: an actor takes"
                f" {', '.join(_SEEN)}, and only its `loss` may take the state"
            )
        self.targets: dict[str, str] = {}
        self.has_own_loss = inspect.ismethod(getattr(module, "loss", None))
        if self.has_own_loss:
            self.targets = self._requests(module.loss, _SEEN + _HIDDEN + _RESULTS, 1)  # type: ignore[arg-type]
        self.needs = {*self.inputs.values(), *self.targets.values()}
        # Training has one set of house rules, and leaves declaring to the engine. With both
        # hidden, a network meets nothing new at any other table.
        house_rules = observation_fields()["rules"]
        for name, size, unseen in (
            ("observation", OBSERVATION_SIZE, house_rules),
            ("state", STATE_SIZE, house_rules),
            ("action_mask", ACTIONS, DECLARE),
        ):
            visible = torch.ones(size)
            visible[unseen] = 0
            self.register_buffer(f"{name}_filter", visible, persistent=False)

    def __str__(self) -> str:
        return f"the {self.role} {self.name}"

    @property
    def device(self) -> torch.device:
        return self.observation_filter.device

    def tensors(self) -> Tensors:
        """The live parameters and buffers that a checkpoint keeps."""
        named = self.module.state_dict().items()
        return {name: each for name, each in named if isinstance(each, Tensor)}

    def place_on(self, device: Device) -> Self:
        self._half_on = device.networks.type if device.is_half else ""
        return self.to(device.networks)

    def encode(self, seen: Columns) -> Tensors:
        """The columns that it will need of these decisions, compact and on its device."""
        return {name: each.to(self.device) for name, each in seen.items() if name in self.needs}

    def forward(self, columns: Columns) -> Tensors:
        """An actor's outputs have `logits` and maybe `win_logit`, and a critic's have `values`."""
        arguments, precision = self._arguments(self.inputs, columns), nullcontext()
        if self._half_on == self.device.type:
            # A CUDA graph must cast the weights anew in each replay.
            precision = torch.autocast(self._half_on, torch.bfloat16, cache_enabled=False)  # type: ignore[assignment]
        with blaming(self, "forward"), precision:
            returned = self.module(**arguments)
        outputs = self._checked(returned, next(iter(arguments.values())).shape[0])
        return {name: _as_float32(each) for name, each in outputs.items()}

    def own_losses(self, outputs: Tensors, columns: Columns, weights: Tensor) -> Tensors:
        """By the name of their curves. One with a value for each decision is weighted."""
        if not self.has_own_loss:
            return {}
        arguments = self._arguments(self.targets, columns)
        with blaming(self, "loss"):
            returned = self.module.loss(outputs, **arguments)  # type: ignore[operator]
        losses = {}
        for name, loss in (
            returned if isinstance(returned, Mapping) else {"own": returned}
        ).items():
            self._check_shape(f"the loss {name!r}", loss, [(), weights.shape], len(weights))
            losses[f"loss/{self.role}_{name}"] = (loss * weights).sum() if loss.ndim else loss
        return losses

    def copy(self) -> Self:
        return copy_of(self)

    def _requests(
        self, method: Callable[..., Any], offered: Sequence[str], skip: int = 0
    ) -> dict[str, str]:
        """What each parameter of the method stands for, by its name."""
        requests = {}
        for place, each in enumerate(list(inspect.signature(method).parameters.values())[skip:]):
            name = _SYNONYMS.get(each.name, each.name)
            is_plain = each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)
            if name in offered:
                requests[each.name] = name
            elif place + skip == 0 and is_plain:
                requests[each.name] = "observation"  # nn.Sequential calls it `input`
            elif each.default is each.empty and is_plain:
                raise GuinoteError(
                    f"{self} has the argument {name!r} in {method.__name__}, and the trainer gives"
                    f" nothing of that name: {nearest(name, offered)}"
                )
        if not skip and not requests:
            raise GuinoteError(f"{self} takes no input: write forward(self, observation)")
        return requests

    def _arguments(self, requests: Mapping[str, str], columns: Columns) -> Tensors:
        arguments = {}
        for parameter, name in requests.items():
            column = columns[name].to(_DTYPES.get(name, torch.float32), copy=True)
            if (visible := getattr(self, f"{name}_filter", None)) is not None:
                column *= visible.to(column.dtype)
            arguments[parameter] = column
        return arguments

    def _checked(self, returned: Any, size: int) -> Tensors:
        main = "logits" if self.role == "actor" else "values"
        outputs = dict(returned) if isinstance(returned, Mapping) else {main: returned}
        if main not in outputs:
            raise GuinoteError(f"{self} returns {brief(list(outputs))}: name one output {main!r}")
        if self.role == "critic":
            values = outputs[main]
            self._check_shape(main, values, [(size,), (size, 1), (size, 2)], size)
            return outputs | {main: values[:, None] if values.ndim == 1 else values}
        self._check_shape(main, outputs[main], [(size, ACTIONS)], size)
        if "win_logit" in outputs:
            self._check_shape("win_logit", outputs["win_logit"], [(size,), (size, 1)], size)
            outputs["win_logit"] = outputs["win_logit"].flatten()
        return outputs

    def _check_shape(self, what: str, value: Any, shapes: Sequence[Any], size: int) -> None:
        if not isinstance(value, Tensor) or not value.is_floating_point():
            found = value.dtype if isinstance(value, Tensor) else type(value).__name__
            raise GuinoteError(
                f"{self} returns {what} as {found}: return a float tensor, or a dict of them"
            )
        if value.shape not in shapes:
            wanted = " or ".join(str(tuple(shape)) for shape in shapes)
            raise GuinoteError(
                f"{self} returns {what} of shape {tuple(value.shape)} for a batch of {size}:"
                f" it must be {wanted}"
            )


def _as_float32(output: Any) -> Any:
    return output.float() if torch.is_tensor(output) and output.is_floating_point() else output
