"""Optional dependencies, which are imported only when they are used."""

from importlib.util import find_spec

from guinote_env.support.errors import GuinoteError


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    if missing := [name for name in modules if find_spec(name) is None]:
        raise GuinoteError(
            f"{purpose} needs {', '.join(missing)}: install the `{extra}` extra, with"
            f" pip install '.[{extra}]' in a clone, or pip install 'guinote[{extra}] @ git+URL'"
        )
