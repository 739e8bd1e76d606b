"""A run's curves: in TensorBoard's files, as a table and as a plot."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from guinote_agents.arena.charts import new_figure
from guinote_env import GuinoteError
from guinote_env.support.errors import brief, nearest
from guinote_env.support.extras import require_extra
from guinote_env.support.files import Where, blaming, typed_path

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

_USUAL = ("win_rate/heuristic", "policy/entropy", "critic/explained_variance", "policy/kl")
_COLUMNS = 2


class CurveWriter:
    """It writes in the caller's thread, so that a full disk is an error like any other."""

    def __init__(self, folder: Path, first_steps: int) -> None:
        self._path = folder / "events.out.tfevents.{}.{:09}".format(*divmod(time.time_ns(), 10**9))
        self._first_steps = first_steps

    def add(self, figures: Mapping[str, float], steps: int) -> None:
        from tensorboard.compat.proto.event_pb2 import Event, SessionLog
        from tensorboard.summary.writer.record_writer import RecordWriter

        values = [{"tag": name, "simple_value": value} for name, value in figures.items()]
        events = [Event(step=steps, summary={"value": values})]
        if not self._path.exists():
            # TensorBoard then drops what a killed run had logged after its last checkpoint.
            restart = Event(step=self._first_steps + 1, session_log={"status": SessionLog.START})
            events = [Event(file_version="brain.Event:2"), restart, *events]
        with blaming("write", self._path), self._path.open("ab") as file:
            for event in events:
                event.wall_time = time.time()
                RecordWriter(file).write(event.SerializeToString())


def read_curves(run: Where) -> "DataFrame":
    """Read a run's learning curves. It needs the extras `train` and `analysis`.

    Args:
        run: The run's folder.

    Returns:
        A pandas table with a row for each update, indexed by its steps, and a column for each
            curve.

    Raises:
        GuinoteError: The folder holds no curves.
    """
    require_extra("train", "reading curves", "tensorboard")
    require_extra("analysis", "a table", "pandas")
    import pandas as pd
    from tensorboard.backend.event_processing.event_file_loader import LegacyEventFileLoader

    rows: dict[int, dict[str, float]] = {}
    for path in sorted(typed_path(run).glob("events.out.tfevents.*")):
        for event in LegacyEventFileLoader(str(path)).Load():
            if event.HasField("session_log"):  # it resumed here, so what followed was lost
                rows = {step: row for step, row in rows.items() if step < event.step}
            for value in event.summary.value:
                rows.setdefault(event.step, {})[value.tag] = value.simple_value
    if not rows:
        raise GuinoteError(f"there are no curves in {run}: give the --out folder of a run")
    return pd.DataFrame.from_dict(rows, orient="index").sort_index().rename_axis("steps")


def plot_curves(*runs: Where, names: Sequence[str] | None = None) -> "Figure":
    """Plot the learning curves of some runs. It needs the extras `train` and `analysis`.

    Args:
        *runs: The runs' folders.
        names: The curves to show, as `read_curves` names its columns. By default the win rate
            against `heuristic`, the entropy, the critic's explained variance and the KL divergence.

    Returns:
        A matplotlib figure with a panel for each curve, and in it a line for each run.

    Raises:
        GuinoteError: A folder holds no curves, or no run has a curve of that name.
    """
    tables = [read_curves(run) for run in runs]
    known = list(dict.fromkeys(name for table in tables for name in table))
    if names is None:
        names = [name for name in _USUAL if name in known]
    names = [names] if isinstance(names, str) else names
    if not runs or not names:
        raise GuinoteError("plot_curves takes at least one run's folder, and one curve's name")
    rows = -(-len(names) // _COLUMNS)
    figure = new_figure(9, 2.6 * rows)
    for place, name in enumerate(names, 1):
        if name not in known:
            raise GuinoteError(f"there is no curve {brief(name)}: {nearest(str(name), known)}")
        axes = figure.add_subplot(rows, min(_COLUMNS, len(names)), place)
        for number, table in enumerate(tables):
            if name in table:
                curve = table[name].dropna()
                marker = "." if len(curve) < 30 else ""
                axes.plot(curve.index / 1e6, curve, color=f"C{number}", marker=marker)
        axes.set(title=name, xlabel="millions of steps")
        axes.grid(alpha=0.3)
    if len(runs) > 1:
        _name_runs(figure, runs)
    return figure


def _name_runs(figure: "Figure", runs: Sequence[Where]) -> None:
    from matplotlib.lines import Line2D

    lines = [Line2D([], [], color=f"C{number}") for number in range(len(runs))]
    names = [typed_path(run).absolute().name.replace("$", r"\$") for run in runs]
    figure.legend(lines, names, loc="outside upper center", ncols=min(4, len(runs)))
