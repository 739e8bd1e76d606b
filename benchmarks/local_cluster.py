"""A Ray cluster of two nodes with one core each, in a network namespace that has only loopback.

Left alone, Ray calls outside addresses and listens on all interfaces. This needs Linux.
"""

import fcntl
import os
import secrets
import socket
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from subprocess import PIPE
from typing import NamedTuple

_SET_FLAGS, _UP = 0x8914, 1  # of a network interface
_QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:9",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "GLOO_SOCKET_IFNAME": "lo",
}


class LocalCluster(NamedTuple):
    address: str
    pid: int  # of the process that all the nodes descend from
    inside: list[str]  # put before a command, to run it in the namespace


@contextmanager
def local_cluster() -> Iterator[LocalCluster]:
    with tempfile.TemporaryDirectory(prefix="ray") as home:
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        settings = _QUIET | {"HOME": home, "RAY_TMPDIR": home, "RAY_AUTH_MODE": "token"}
        Path(home, "token").write_text(secrets.token_hex(32))
        settings["RAY_AUTH_TOKEN_PATH"] = f"{home}/token"
        settings["RAY_worker_niceness"] = "0"  # or any other busy process would starve the workers
        quietly = ["env", *(f"{name}={value}" for name, value in settings.items())]
        is_root = os.geteuid() == 0
        start = ["unshare", "--net", *([] if is_root else ["--map-root-user"]), *quietly]
        line = [*start, sys.executable, "-P", __file__]
        with subprocess.Popen(line, stdin=PIPE, stdout=PIPE, text=True) as host:
            if not (address := next(host.stdout or iter(()), "").strip()):
                raise RuntimeError("the cluster did not start: it needs `unshare --net`")
            as_user = [] if is_root else ["--user", "--preserve-credentials"]
            enter = ["nsenter", f"--target={host.pid}", "--net", *as_user, *quietly]
            yield LocalCluster(address, host.pid, enter)


def _serve() -> None:
    """Until the standard input closes."""
    with socket.socket() as control:
        fcntl.ioctl(control, _SET_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    from ray.cluster_utils import Cluster

    cluster = Cluster()
    try:
        for _ in range(2):
            cluster.add_node(num_cpus=1, include_dashboard=False, node_ip_address="127.0.0.1")
        print(cluster.address, flush=True)
        sys.stdin.read()
    finally:
        cluster.shutdown()


if __name__ == "__main__":
    _serve()
