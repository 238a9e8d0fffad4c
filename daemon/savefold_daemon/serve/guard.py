"""Lets in only those who have seen the printed address."""

import secrets
from urllib.parse import quote

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """A browser sends a host's cookies to every port, and another account may listen on one of those.

    So a browser is led below a random path, and its cookie holds only there.
    """

    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self._app, self._token, self._cookie = app, token, f"savefold-{port}"
        self._hosts = {f"{host}:{port}".removesuffix(":80") for host in ("127.0.0.1", "localhost")}
        self._room = f"/{secrets.token_urlsafe(12)}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, path = Request(scope), scope["path"]
        mode = request.headers.get("sec-fetch-mode")  # Every current browser sends it.
        by_address = self._fits(request.query_params.get("token"))
        inside = path.startswith(f"{self._room}/")
        app: ASGIApp | None = self._refusal(request, by_address)
        welcome = by_address and app is None
        if welcome and mode == "navigate" and not inside:
            app = RedirectResponse(self._room + quote(path), 303)

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if welcome:
                    where = f"Path={self._room if mode else ''}/; HttpOnly; SameSite=Lax"
                    headers["Set-Cookie"] = f"{self._cookie}={self._token}; {where}"
            await send(message)

        await (app or self._app)({**scope, "root_path": self._room if inside else ""}, receive, with_headers)

    def _refusal(self, request: Request, by_address: bool) -> Response | None:
        if request.headers.get("host", "").lower() not in self._hosts:
            return PlainTextResponse("This server answers only as 127.0.0.1 or localhost.\n", 400)
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        by_header = scheme.lower() == "bearer" and self._fits(bearer)
        if not (by_address or by_header or self._fits(request.cookies.get(self._cookie))):
            cure = "Open the whole address that `savefold serve` printed, with its token.\n"
            return PlainTextResponse(cure, 401, {"WWW-Authenticate": "Bearer"})
        if request.method not in ("GET", "HEAD"):
            cure = "This server only reads. To decide, save a verdict file in the inbox.\n"
            return PlainTextResponse(cure, 405, {"Allow": "GET, HEAD"})
        return None

    def _fits(self, given: str | None) -> bool:
        return secrets.compare_digest((given or "").encode(errors="replace"), self._token.encode())
