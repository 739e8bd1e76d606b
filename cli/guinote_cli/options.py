"""Options that several subcommands share."""

import inspect
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import AbstractContextManager, nullcontext
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from guinote_configs.rules import DEFAULTS, MEANINGS, OPTIONS

SPEC = "A built-in name, a policy file, an ONNX model, RUN, RUN@0.5 or module:Class."
Deals = Annotated[int, typer.Option(help="Each is played twice, sides swapped.")]
Seed = Annotated[int, typer.Option(help="Decides the deals and the agents' chances.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Workers = Annotated[int | None, typer.Option(help="Cores to use.", show_default="all")]
Ray = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Use this Ray cluster: HOST:PORT, or auto.")
]
RunFolder = Annotated[Path, typer.Option(help="The run's folder.")]
Resume = Annotated[bool, typer.Option("--resume", help="Go on from the checkpoint.")]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Change a setting, like ppo.lr=1e-3."),
]


def cluster_at(address: str | None, workers: int | None) -> AbstractContextManager[Executor | None]:
    from guinote_agents import RayExecutor

    return nullcontext() if address is None else RayExecutor(address, workers)


def with_rules(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command a flag for each option of `Rules`, in place of its first parameter."""

    @wraps(command)
    def run(**arguments: Any) -> None:
        from guinote_env import Rules

        command(Rules(**{name: arguments.pop(name) for name in OPTIONS}), **arguments)

    parameters = list(inspect.signature(command).parameters.values())[1:]
    for name, default in DEFAULTS.items():
        meaning = MEANINGS[name]
        flag = typer.Option(f"--{name.replace('_', '-')}", help=meaning, rich_help_panel="Rules")
        annotation = Annotated[type(default), flag]  # type: ignore[valid-type]
        parameters.append(
            inspect.Parameter(
                name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
            )
        )
    return _with_parameters(run, parameters)


def with_optional_rules(command: Callable[..., None]) -> Callable[..., None]:
    """Like `with_rules`, but the command gets None if none of those flags was typed."""
    flagged = with_rules(command)

    @wraps(command)
    def run(context: typer.Context, **arguments: Any) -> None:
        sources = map(context.get_parameter_source, OPTIONS)
        if any(source and source.name == "COMMANDLINE" for source in sources):
            flagged(**arguments)
        else:
            command(None, **{name: arguments[name] for name in arguments if name not in OPTIONS})

    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    context = inspect.Parameter("context", kind, annotation=typer.Context)
    return _with_parameters(run, [context, *inspect.signature(flagged).parameters.values()])


def _with_parameters(
    command: Callable[..., None], parameters: list[inspect.Parameter]
) -> Callable[..., None]:
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    return command
