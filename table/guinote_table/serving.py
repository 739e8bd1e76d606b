"""Starting the server."""

import asyncio
import gc
import re
import secrets
import signal
import socket
import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, closing, nullcontext, suppress

from guinote_agents.specs import stored_source
from guinote_env import GuinoteError
from guinote_env.support.errors import brief, whole_number
from guinote_env.support.extras import require_extra
from guinote_env.support.files import Where, typed_path
from guinote_env.support.signals import handled_by
from guinote_table import limits

DATA = "~/.guinote"


def serve(
    data: Where = DATA,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    policy: Where | None = None,
    origins: Sequence[str] = (),
    on_ready: Callable[[str], None] = print,
) -> None:
    """Serve the browser table until Ctrl-C or SIGTERM. It needs the extra `table`.

    `guinote serve` calls this. Read docs/hosting.md before you open it to other machines.

    Args:
        data: The folder for the database of accounts and matches.
        host: The address to listen on. The default is reachable only from this machine.
        port: The port to listen on. 0 takes any free one.
        policy: A policy file or a run's folder, to offer as one more level.
        origins: The URLs at which a proxy shows the table, like "https://cards.example".
        on_ready: Called with the table's URL once the port is open.

    Raises:
        GuinoteError: The extra is missing, or the port, the database or the policy cannot be used.
    """
    _require_libraries()
    import uvicorn

    from guinote_table.play.cpu import Cpu
    from guinote_table.store.database import opened
    from guinote_table.web.app import create_app
    from guinote_table.web.guard import is_loopback
    from guinote_table.web.protocol import ImpatientHttp
    from guinote_table.web.services import Services

    origins = [_origin(each) for each in ([origins] if isinstance(origins, str) else origins)]
    cpu = Cpu(None if policy is None else stored_source(policy))
    with (
        _exit_on_sigterm(),
        _listener(host, port) as listener,
        opened(typed_path(data)) as database,
        closing(cpu),
    ):
        cpu.warm_up()
        address, port = listener.getsockname()[:2]
        app = create_app(Services(database, cpu, limits.PACE), origins, is_loopback(address))
        config = uvicorn.Config(
            app,
            http=ImpatientHttp,
            log_level="warning",
            lifespan="off",
            server_header=False,
            ws_max_size=limits.MESSAGE_BYTES,
            ws_per_message_deflate=False,
            ws_ping_interval=limits.HEARTBEAT.interval,
            ws_ping_timeout=limits.HEARTBEAT.timeout,
            timeout_graceful_shutdown=2,
        )
        _allow_many_sockets()
        gc.freeze()  # a full collection of the compiler's objects would stall every table
        name = {"0.0.0.0": "localhost", "::": "localhost"}.get(address, address)
        on_ready(f"http://{f'[{name}]' if ':' in name else name}:{port}")
        uvicorn.Server(config).run([listener])


def reset_password(name: str, data: Where = DATA) -> str:
    """Give an account a random password, and log its devices out. The server may be running.

    Args:
        name: The account's, in any letter case.
        data: The folder of the server's database.

    Returns:
        The new password.
    """
    _require_libraries()
    from guinote_table.players.accounts import Accounts
    from guinote_table.store.database import opened_beside_server

    password = "-".join(secrets.token_hex(2) for _ in range(4))
    with opened_beside_server(typed_path(data)) as database:
        accounts = Accounts(database)
        if (player := accounts.named(name)) is None:
            raise GuinoteError(f"no account in {data} is named {brief(name)}: check its spelling")
        asyncio.run(accounts.set_password(player, password))
    return password


def _require_libraries() -> None:
    require_extra("table", "the table", "fastapi", "uvicorn", "websockets", "argon2", "openskill")


def _exit_on_sigterm() -> AbstractContextManager[None]:
    """Uvicorn stops and then raises the signal again, which by default would close nothing."""
    if signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        return nullcontext()
    return handled_by(lambda *_: sys.exit(), signal.SIGTERM)


def _origin(text: str) -> str:
    origin = text.strip().lower().rstrip("/")
    if not re.fullmatch(r"https?://[\w.:\[\]-]+", origin):
        raise GuinoteError(f"an origin is like https://cards.example.org, not {brief(text)}")
    return origin.removesuffix(":443" if origin.startswith("https") else ":80")


def _listener(host: str, port: int) -> socket.socket:
    address = host, whole_number("port", port, 0, 65535)
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server(address, family=family, backlog=2048)
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", error)).split(" (")[0]
        raise GuinoteError(
            f"cannot listen on {host}, port {port} ({cause}): choose another --port or --host"
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if sys.platform == "linux":  # closing a socket waits until all that it holds is sent
        listener.setsockopt(
            socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, 1000 * limits.STALLED_SECONDS
        )
    return listener


def _allow_many_sockets() -> None:
    with suppress(ImportError, ValueError, OSError):  # then the system's limit stands
        import resource

        usual, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 8 * limits.TABLES
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(usual, min(wanted, most)), most))
