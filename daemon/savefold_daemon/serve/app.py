"""What is served: the outbox's files, the JSON API and the metrics."""

import os
import stat
from contextlib import closing
from pathlib import PurePosixPath

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from savefold.bundle.names import ARCHIVE
from savefold.common.errors import InputError
from savefold_daemon.fs.bundles import HEARTBEAT_FILE
from savefold_daemon.fs.files import directory
from savefold_daemon.ledger import projects, runs
from savefold_daemon.ledger.database import Db, connect_or_empty
from savefold_daemon.publish import html, metrics, status
from savefold_daemon.publish.heartbeat import heartbeat
from savefold_daemon.workspace import Workspace

_TO_THE_END = -1
_TYPES = {
    ".css": "text/css",
    ".csv": "text/csv",
    ".html": "text/html",
    ".json": "application/json",
    ".md": "text/plain",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
_API = {
    "/api/status": "Health, spend, what waits for whom, and each project's last run.",
    "/api/portfolio": "portfolio.json",
    "/api/projects": "Each project's last run, in short.",
    "/api/projects/{project}": "Its packet.json",
    "/api/projects/{project}/runs": "Its runs, the newest first.",
    "/api/projects/{project}/runs/{run}/{record}": "result, proposals, provenance or usage.",
}
_NO_OVERVIEW = "The overview has not been written yet. Start `savefold watch` or `savefold run`, and reload."


class Site:
    """Its methods block, so Starlette runs them in threads. Each opens the ledger for itself."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def app(self) -> Starlette:
        routes = {
            "/api": lambda request: JSONResponse(_API),
            "/api/status": lambda request: JSONResponse(self._status()),
            "/api/portfolio": lambda request: self._file(request, "portfolio.json"),
            "/api/projects": self._projects,
            "/api/projects/{project:path}/runs": self._runs,
            "/api/projects/{project:path}/runs/{run}/{record}": self._record,
            "/api/projects/{project:path}": lambda request: self._in_project(request, "packet.json"),
            "/metrics": self._metrics,
            "/live/health.html": self._health,
            f"/{HEARTBEAT_FILE}": self._heartbeat,
            "/{path:path}": lambda request: self._file(request, request.path_params["path"] or "index.html"),
        }
        return Starlette(
            routes=[Route(path, answer) for path, answer in routes.items()],
            exception_handlers={HTTPException: _failure, InputError: _failure},
        )

    def _ledger(self) -> closing[Db]:
        return closing(connect_or_empty(self._workspace.ledger))

    def _status(self) -> dict[str, object]:
        with self._ledger() as db:
            return status.status(db, self._workspace)

    def _projects(self, request: Request) -> Response:
        with self._ledger() as db:
            return JSONResponse(projects.summaries(db))

    def _runs(self, request: Request) -> Response:
        with self._ledger() as db:
            found = runs.of_project(db, projects.key_of(db, request.path_params["project"]) or "")
        if not found:
            raise HTTPException(404, "No project of that name has been run.")
        return JSONResponse([{"run": run.id, "at": run.at, "status": run.status} for run in reversed(found)])

    def _record(self, request: Request) -> Response:
        return self._in_project(request, "runs/{run}/{record}.json".format_map(request.path_params))

    def _in_project(self, request: Request, path: str) -> Response:
        return self._file(request, f"{request.path_params['project']}/{path}")

    def _metrics(self, request: Request) -> Response:
        with self._ledger() as db:
            return Response(metrics.exposition(db, self._workspace), media_type="text/plain; version=0.0.4")

    def _health(self, request: Request) -> Response:
        return HTMLResponse(html.render("health.html", state=self._status(), live=True))

    def _heartbeat(self, request: Request) -> Response:
        """A daemon that was killed leaves its last one behind, but on its own machine that shows at once."""
        with self._ledger() as db:
            if status.daemon_runs(db):
                return self._file(request, HEARTBEAT_FILE)
        return Response(heartbeat("stopped", 0), media_type="text/css")

    def _file(self, request: Request, path: str) -> Response:
        *folders, name = parts = path.split("/")
        in_project = len(folders) == 1 or (len(folders) > 1 and folders[0].lower() == ARCHIVE)
        page = (name == "packet.html" and in_project) or path in ("index.html", "report.html")
        kind = _TYPES.get(PurePosixPath(name).suffix)
        missing = HTTPException(404, _NO_OVERVIEW if path == "index.html" else "The outbox has no such file.")
        # Any other HTML in the outbox is not the daemon's, and would run with the reader's token.
        if not kind or (kind == "text/html" and not page) or any(part[:1] in ("", ".") for part in parts):
            raise missing
        try:
            # `directory` follows no link. The stamp is taken first, so that it is never newer than the bytes.
            with directory(self._workspace.outbox, *folders, create=False) as folder:
                found = os.lstat(self._workspace.outbox / path)
                if not stat.S_ISREG(found.st_mode):
                    raise missing
                stamp = f'"{found.st_ino:x}-{found.st_mtime_ns:x}"'
                content = b"" if request.method == "HEAD" else folder.read(name, _TO_THE_END)
        except (OSError, ValueError):
            raise missing from None
        if page and content:
            content = html.live(content, stamp, "../" * len(folders))
        response = Response(content, media_type=kind, headers={"ETag": stamp})
        if request.method == "HEAD":
            del response.headers["Content-Length"]
        return response


def _failure(request: Request, error: Exception) -> Response:
    code, words = (error.status_code, error.detail) if isinstance(error, HTTPException) else (503, str(error))
    if "/api/" in request.url.path:
        return JSONResponse({"error": words}, code)
    return PlainTextResponse(f"{words}\n", code)
