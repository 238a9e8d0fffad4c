"""Each provider's credential, from its own variable or its own systemd credential, and from nowhere else.

So no provider is ever sent another's key, and no library looks for one in profiles or on the network.
"""

import json
import os
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from savefold.common.errors import InputError
from savefold_daemon.workspace import SETTINGS_FILE

if TYPE_CHECKING:
    from httpx2 import Request

_KEY_FILE_VARIABLE = "GOOGLE_APPLICATION_CREDENTIALS"
SOURCES = {
    "anthropic": ("ANTHROPIC_API_KEY", "anthropic-api-key"),
    "bedrock": ("AWS_BEARER_TOKEN_BEDROCK", "bedrock-key"),
    "vertex": (_KEY_FILE_VARIABLE, "vertex-key"),
    "foundry": ("ANTHROPIC_FOUNDRY_API_KEY", "foundry-key"),
}
"""The variable, and then the systemd credential."""
_AWS_VARIABLES = {
    "AccessKeyId": "AWS_ACCESS_KEY_ID",
    "SecretAccessKey": "AWS_SECRET_ACCESS_KEY",
    "SessionToken": "AWS_SESSION_TOKEN",
}
_MAX_KEY_CHARACTERS = 65_536
_GOOGLE_SCOPE = "https://www.googleapis.com/auth/cloud-platform"
_TOKEN_SECONDS = 3600


@dataclass(frozen=True, repr=False)
class ApiKey:
    source: str
    key: str

    @property
    def secrets(self) -> tuple[str, ...]:
        return (self.key,)


@dataclass(frozen=True, repr=False)
class AwsAccessKey:
    source: str
    id: str
    secret: str
    session_token: str

    @property
    def secrets(self) -> tuple[str, ...]:
        return self.id, self.secret, self.session_token

    def sign(self, request: "Request", region: str) -> None:
        """The SDK would sign through a boto3 session, which reads profiles even when it is given the keys."""
        from botocore.auth import SigV4Auth
        from botocore.awsrequest import AWSRequest
        from botocore.credentials import Credentials

        headers = {"content-type": request.headers["content-type"]}
        signed = AWSRequest(request.method, str(request.url), headers, request.read())
        SigV4Auth(Credentials(self.id, self.secret, self.session_token), "bedrock", region).add_auth(signed)
        request.headers.update(dict(signed.headers))


@dataclass(frozen=True, repr=False)
class ServiceAccount:
    source: str
    email: str
    project: str
    private_key: str
    signer: Any

    @property
    def secrets(self) -> tuple[str, ...]:
        return (self.private_key,)

    def sign(self, request: "Request", now: float) -> None:
        """With a new self-signed token each time, so that none expires and no token service is called."""
        from google.auth import jwt

        lifetime = {"iat": int(now), "exp": int(now) + _TOKEN_SECONDS}
        claims = {"iss": self.email, "sub": self.email, "scope": _GOOGLE_SCOPE, **lifetime}
        request.headers["authorization"] = f"Bearer {jwt.encode(self.signer, claims).decode()}"


Credential = ApiKey | AwsAccessKey | ServiceAccount


def read_credential(provider: str) -> Credential:
    """Raises `InputError` if there is none, or it is of no use."""
    source, text = _found(provider)
    if provider == "vertex":
        return _service_account(source, text)
    if provider == "bedrock" and text.startswith("{"):
        return _aws_access_key(source, text)
    return ApiKey(source, _checked(source, text))


def _found(provider: str) -> tuple[str, str]:
    """Where it is from, and its text."""
    variable, credential = SOURCES[provider]
    if value := _variable(variable):
        return variable, _read(Path(value)) if variable == _KEY_FILE_VARIABLE else value
    if provider == "bedrock":
        if _variable("AWS_ACCESS_KEY_ID"):
            keys = {key: _variable(name) for key, name in _AWS_VARIABLES.items()}
            return "AWS_ACCESS_KEY_ID", json.dumps(keys)
        variable += " (or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY)"
    folder = _variable("CREDENTIALS_DIRECTORY")
    if folder and (file := Path(folder, credential)).exists() and (text := _read(file)):
        return f"the credential `{credential}`", text
    cure = f"Set {variable}, or give systemd the credential `{credential}`, or remove `model`."
    raise InputError("`model` is set, but there is no key", cure, file=SETTINGS_FILE)


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _read(file: Path) -> str:
    try:
        with file.open(encoding="utf-8-sig", errors="replace") as opened:
            return opened.read(_MAX_KEY_CHARACTERS).strip()
    except OSError as error:
        # The path is not quoted, as the key itself is easily put in its place.
        cause = f"the file with the model's key cannot be read ({error.strerror})"
        raise InputError(cause, "Check its path and its permissions.") from None


def _checked(source: str, key: str) -> str:
    if not (key.isascii() and key.isprintable()) or " " in key:
        raise InputError(f"the key from {source} holds a space or an unusual character", "Copy it again.")
    return key


def _aws_access_key(source: str, text: str) -> AwsAccessKey:
    _require("botocore", "bedrock")
    try:
        keys = json.loads(text)
        parts = [_checked(source, keys.get("AccessKey", keys).get(name) or "") for name in _AWS_VARIABLES]
    except (ValueError, AttributeError):
        parts = [""]
    if not all(parts[:2]):
        cure = "Set AWS_SECRET_ACCESS_KEY too, or save the JSON that `aws iam create-access-key` prints."
        raise InputError(f"the access key from {source} lacks its id or its secret", cure)
    return AwsAccessKey(source, *parts)


def _service_account(source: str, text: str) -> ServiceAccount:
    _require("google.auth", "vertex")
    from google.auth.crypt import RSASigner

    try:
        key = json.loads(text)
        signer = RSASigner.from_service_account_info(key)
        return ServiceAccount(source, key["client_email"], key["project_id"], key["private_key"], signer)
    except (ValueError, KeyError, TypeError):
        raise InputError(
            f"the key from {source} is not a service account's key",
            "Save the JSON file that `gcloud iam service-accounts keys create` writes. "
            "Other kinds fetch their tokens from other addresses, which savefold does not do.",
        ) from None


def _require(module: str, extra: str) -> None:
    try:
        import_module(module)
    except ImportError:
        cause = f"this kind of key needs the extra `{extra}`"
        raise InputError(cause, f"Install `savefold[{extra}]`.", file=SETTINGS_FILE) from None
