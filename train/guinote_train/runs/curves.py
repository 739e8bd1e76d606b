"""A run's curves: in TensorBoard's files, and as a table."""

import time
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from guinote_env import GuinoteError
from guinote_env.support.extras import require_extra
from guinote_env.support.files import Where, blaming, typed_path

if TYPE_CHECKING:
    from pandas import DataFrame

EVENT_FILES = "events.out.tfevents.*"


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
    for path in sorted(typed_path(run).glob(EVENT_FILES)):
        for event in LegacyEventFileLoader(str(path)).Load():
            if event.HasField("session_log"):  # it resumed here, so what followed was lost
                rows = {step: row for step, row in rows.items() if step < event.step}
            for value in event.summary.value:
                rows.setdefault(event.step, {})[value.tag] = value.simple_value
    if not rows:
        raise GuinoteError(f"there are no curves in {run}: give the --out folder of a run")
    return pd.DataFrame.from_dict(rows, orient="index").sort_index().rename_axis("steps")
