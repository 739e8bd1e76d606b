"""One run on a Ray cluster: a worker process for each of its threads, under Ray Train.

The checkpoint in the run's folder is the only state. Workers start from it, and so does each new
group of them that Ray Train starts after a failure.
"""

import logging
import socket
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial
from pathlib import Path
from typing import Any

from guinote_agents.parallel.cluster import (
    RETRIES,
    Connection,
    SerialisedJob,
    deserialise_job,
    enter_folder,
    serialise_job,
)
from guinote_agents.policy.runs import CHECKPOINT_NAME
from guinote_env import GuinoteError
from guinote_train.learning.process_group import DistributedGroup
from guinote_train.networks.devices import CPU, find_device
from guinote_train.resolving import starting_algorithm
from guinote_train.runs.checkpoint import Checkpoint, Progress, Report
from guinote_train.runs.folder import RAY_PREFIX
from guinote_train.runs.objects import Objects
from guinote_train.runs.recipe import Recipe
from guinote_train.trainer import Trainer

_POLL_SECONDS = 0.2


class Mailbox:
    """Between the first worker and the program that waits for the run."""

    def __init__(self) -> None:
        self._reports: list[tuple[Progress, float]] = []
        self._should_stop = False
        self._fault = ""

    def post(self, progress: Progress, fraction: float) -> bool:
        self._reports.append((progress, fraction))
        return self._should_stop

    def collect(self, should_stop: bool) -> list[tuple[Progress, float]]:
        reports, self._reports, self._should_stop = self._reports, [], should_stop
        return reports

    def fault(self, message: str = "") -> str:
        """The first that a worker has told of."""
        self._fault = self._fault or message
        return self._fault


class RayTrainer(Connection):
    def __init__(self, address: str, recipe: Recipe) -> None:
        super().__init__(address)
        is_on_gpus = recipe.device != "cpu" and (recipe.device != "auto" or self.gpus > 0)
        count, kind = (min(self.gpus, self.cores), "GPUs") if is_on_gpus else (self.cores, "cores")
        self.size, self._is_on_gpus = recipe.threads_on(max(count, 1)), is_on_gpus
        if self.size > count:
            self.close()
            fix = "lower threads" if count else "set device=auto"
            raise GuinoteError(
                f"the run needs {self.size} {kind}, and the cluster has {count}:"
                f" add nodes, or {fix}"
            )

    def train(
        self, folder: Path, objects: Objects, report: Report, should_stop: Callable[[], bool]
    ) -> Checkpoint:
        """From the checkpoint in `folder`, to the last one."""
        import ray

        here = {"ray.io/node-id": ray.get_runtime_context().get_node_id()}
        mailbox = ray.remote(num_cpus=0, label_selector=here)(Mailbox).remote()
        self.callback(ray.kill, mailbox)
        # The objects are unpickled only in the caller's folder, where their classes may be.
        pickled = serialise_job(lambda: objects)
        job = serialise_job(
            partial(_work, folder.absolute(), Path.cwd(), pickled, self._is_on_gpus)
        )
        with tempfile.TemporaryDirectory(prefix=RAY_PREFIX, dir=folder.absolute()) as storage:
            # Ray Train would take Ctrl-C for itself in the main thread.
            fitting = _in_background(partial(self._fit, partial(_guarded, job, mailbox), storage))
            is_done = False
            while not is_done:
                is_done = bool(wait([fitting], _POLL_SECONDS).done)
                for each in ray.get(mailbox.collect.remote(should_stop())):
                    report(*each)
            fitting.result()
        if fault := ray.get(mailbox.fault.remote()):
            raise GuinoteError(fault)
        return Checkpoint.read(folder)

    def _fit(self, work: Callable[[], None], storage: str) -> None:
        from ray.train import FailureConfig, RunConfig, ScalingConfig, TrainingFailedError
        from ray.train.torch import TorchConfig, TorchTrainer

        logging.getLogger("ray.train").setLevel(logging.ERROR)
        recovery = FailureConfig(max_failures=RETRIES)
        trainer = TorchTrainer(
            work,
            torch_config=TorchConfig(backend="gloo"),
            scaling_config=ScalingConfig(
                num_workers=self.size,
                use_gpu=self._is_on_gpus,
                resources_per_worker={"CPU": 1} | ({"GPU": 1} if self._is_on_gpus else {}),
            ),
            run_config=RunConfig(name="run", storage_path=storage, failure_config=recovery),
        )
        try:
            trainer.fit()
        except TrainingFailedError as error:
            cause = str(error).strip().splitlines()[-1]
            raise GuinoteError(
                f"the workers failed {RETRIES + 1} times ({cause}), and the last checkpoint is"
                " kept: see Ray's logs, check that every node has the run's folder, and resume"
            ) from None


def _in_background(job: Callable[[], None]) -> Future[None]:
    """In a thread that does not hold up the program's exit, as an executor's would."""
    outcome = Future[None]()

    def run() -> None:
        try:
            job()
            outcome.set_result(None)
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome


def _guarded(job: SerialisedJob, mailbox: Any) -> None:
    """New workers would meet bad input again, so it ends the run."""
    import ray

    try:
        if not ray.get(mailbox.fault.remote()):
            deserialise_job(job)(mailbox)
    except GuinoteError as error:
        ray.get(mailbox.fault.remote(str(error)))
        raise  # or the others would wait for it. The next group finds the fault, and returns


def _work(
    folder: Path, origin: Path, objects: SerialisedJob, is_on_gpu: bool, mailbox: Any
) -> None:
    import ray
    from ray.train import get_context
    from ray.train.torch import get_device

    if not (folder / CHECKPOINT_NAME).exists():
        raise GuinoteError(f"{socket.gethostname()} has no {folder}: use a folder that all share")
    enter_folder(origin)
    group, should_stop = DistributedGroup(), False

    def report(progress: Progress, fraction: float) -> None:
        nonlocal should_stop
        if group.is_first:
            without_networks = progress.model_copy(update={"networks": {}})
            should_stop = ray.get(mailbox.post.remote(without_networks, fraction))

    run, given = Checkpoint.read(folder), deserialise_job(objects)()
    device = find_device(str(get_device()), run.recipe.network.compiled) if is_on_gpu else CPU
    algorithm = starting_algorithm(run, given, device)
    trainer = Trainer(run, algorithm, device, get_context().get_world_size(), group)
    trainer.run(folder, report, lambda: should_stop)
