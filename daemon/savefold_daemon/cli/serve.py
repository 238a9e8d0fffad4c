"""`serve`."""

import os
import secrets
import socket
import sys
from typing import Annotated

from cyclopts import Parameter, validators

from savefold.common.errors import InputError
from savefold_daemon import config
from savefold_daemon.cli.options import HERE, Root, say

Port = Annotated[int, Parameter(validator=validators.Number(gte=0, lte=65535))]

_PORT = 8437


def serve(*, root: Root = HERE, port: Port | None = None) -> int:
    """Show the outbox, its JSON API and metrics to this machine alone, until interrupted.

    Args:
        port: 0 picks a free one. The default is 8437, or a free one if that is taken.
    """
    try:
        import uvicorn

        from savefold_daemon.serve.app import Site
        from savefold_daemon.serve.guard import Guard
    except ModuleNotFoundError as error:
        if error.name not in ("starlette", "uvicorn"):
            raise
        cure = "Install savefold with its `serve` extra, or open outbox/index.html, which needs no server."
        raise InputError(f"`serve` needs {error.name}, which is not installed", cure) from None
    workspace, _ = config.load(root)
    if not workspace.bundles.is_dir() and not workspace.outbox.is_dir():
        cure = "Name one with --root, or make one with `savefold init`."
        raise InputError("this is not a workspace", cure, file=str(workspace.root))
    with _listen(port) as listener:
        token, bound = secrets.token_urlsafe(24), listener.getsockname()[1]
        app = Guard(Site(workspace).app(), bound, token)
        say(f"http://127.0.0.1:{bound}/?token={token}")
        print("Anyone on this machine with that address can read the outbox. Ctrl-C stops.", file=sys.stderr)
        # No access log, as it would hold the token.
        settings = uvicorn.Config(
            app, log_level="warning", access_log=False, lifespan="off", ws="none", proxy_headers=False
        )
        uvicorn.Server(settings).run([listener])
    return 0


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", _PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        cause = f"port {port} cannot be used ({os.strerror(error.errno or 0)})"
        raise InputError(cause, "Choose another with --port; 0 picks a free one.") from None
