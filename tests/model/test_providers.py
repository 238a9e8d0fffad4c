"""Each provider's own client, among decoys for all that it could find by itself."""

import base64
import hashlib
import hmac
import json
import socket
import sys
from contextlib import closing
from functools import cache

import pytest
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from harness.desk import BUDGET
from harness.network import OWN_PORTS, StrayConnectionError
from harness.office import command
from harness.provider import CHECKER, KEY, PROPOSER, Provider, Raw, fault, idea, opens, proposes
from savefold.propose.model.budget import Tokens
from savefold_daemon.config import ModelSettings
from savefold_daemon.model.access import Access

SETTINGS = {
    "anthropic": {},
    "bedrock": {"region": "eu-north-1", "proposer": f"eu.anthropic.{PROPOSER}"},
    "vertex": {"region": "europe-west1"},
    "foundry": {},
}
ACCESS_KEY = {"AccessKeyId": "DUMMYKEYID", "SecretAccessKey": KEY, "SessionToken": "dummy-session"}
DECOY = "zebra"


@cache
def private_key():
    return rsa.generate_private_key(65537, 2048)


def service_account(url, name="dummy"):
    pem = private_key().private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    about = {
        "type": "service_account",
        "project_id": f"{name}-project",
        "client_email": f"{name}@example.invalid",
    }
    return json.dumps({**about, "private_key_id": "1", "private_key": pem.decode(), "token_uri": url})


def signed_for_aws(path, headers, text):
    """Signature Version 4, worked out from its specification."""
    parts = dict(part.strip(",").split("=") for part in headers["authorization"].split()[1:])
    key_id, *scope = parts["Credential"].split("/")
    names = parts["SignedHeaders"].split(";")
    listed = "".join(f"{name}:{headers[name]}\n" for name in names)
    request = ["POST", path, "", listed, ";".join(names), hashlib.sha256(text.encode()).hexdigest()]
    hashed = hashlib.sha256("\n".join(request).encode()).hexdigest()
    signature = f"AWS4{KEY}".encode()
    for part in (*scope, "\n".join(["AWS4-HMAC-SHA256", headers["x-amz-date"], "/".join(scope), hashed])):
        signature = hmac.digest(signature, part.encode(), "sha256")
    found = (key_id, scope[1:3], headers["x-amz-security-token"], parts["Signature"])
    return found == ("DUMMYKEYID", ["eu-north-1", "bedrock"], "dummy-session", signature.hex())


def signed_for_google(simulated):
    def accepts(path, headers, text):
        signed, _, signature = headers["authorization"].removeprefix("Bearer ").rpartition(".")
        public = private_key().public_key()
        public.verify(unpadded(signature), signed.encode(), padding.PKCS1v15(), hashes.SHA256())
        claims = json.loads(unpadded(signed.split(".")[1]))
        fresh = claims["iat"] <= simulated.now < claims["exp"] <= claims["iat"] + 3600
        ours = claims["iss"] == claims["sub"] == "dummy@example.invalid"
        return fresh and ours and path.startswith("/projects/dummy-project/locations/europe-west1/")

    return accepts


def unpadded(text):
    return base64.urlsafe_b64decode(text + "==")


@pytest.fixture
def decoys(desk, provider, network, monkeypatch):
    """Every other place that a library knows leads to a second server, which must hear nothing."""
    with closing(Provider()) as decoy:
        host = decoy.url.removeprefix("http://")
        profile = f"aws_access_key_id={DECOY}\naws_secret_access_key={DECOY}\nendpoint_url={decoy.url}\n"
        files = {
            ".aws/credentials": f"[default]\n{profile}",
            ".aws/config": f"[default]\nregion={DECOY}\n{profile}",
            ".config/gcloud/application_default_credentials.json": service_account(decoy.url, DECOY),
            ".config/anthropic/configs/default.json": json.dumps({"base_url": decoy.url}),
            ".netrc": f"default login {DECOY} password {DECOY}",
        }
        planted = {str(desk.write(f"home/{name}", text)) for name, text in files.items()}
        addresses = (
            "ANTHROPIC_BASE_URL ANTHROPIC_BEDROCK_BASE_URL ANTHROPIC_VERTEX_BASE_URL "
            "ANTHROPIC_FOUNDRY_BASE_URL AWS_ENDPOINT_URL AWS_EC2_METADATA_SERVICE_ENDPOINT "
            "AWS_CONTAINER_CREDENTIALS_FULL_URI "
            "HTTP_PROXY http_proxy HTTPS_PROXY https_proxy ALL_PROXY all_proxy"
        )
        words = "ANTHROPIC_AUTH_TOKEN ANTHROPIC_VERTEX_PROJECT_ID AWS_REGION CLOUD_ML_REGION"
        for name, value in {
            **dict.fromkeys(addresses.split(), decoy.url),
            **dict.fromkeys(words.split(), DECOY),
            **dict.fromkeys(("GCE_METADATA_HOST", "GCE_METADATA_IP"), host),
            **dict.fromkeys(("NO_PROXY", "no_proxy", "XDG_CONFIG_HOME", "CLOUDSDK_CONFIG"), ""),
            **dict.fromkeys(("ANTHROPIC_PROFILE", "AWS_PROFILE"), "default"),
            "ANTHROPIC_CUSTOM_HEADERS": f"X-Added: {DECOY}\nAuthorization: Bearer {DECOY}",
            "HOME": str(desk.root / "home"),
        }.items():
            monkeypatch.setenv(name, value)
        network.opened.clear()
        yield decoy
    assert (decoy.knocks, planted & network.opened) == ([], set())
    assert DECOY not in f"{provider.headers}{provider.paths}"


def choose(desk, monkeypatch, name, **more):
    """Sets the provider. The others' keys are decoys."""
    variables = {
        "anthropic": "ANTHROPIC_API_KEY",
        "bedrock": "AWS_BEARER_TOKEN_BEDROCK",
        "foundry": "ANTHROPIC_FOUNDRY_API_KEY",
    }
    for owner, variable in variables.items():
        monkeypatch.setenv(variable, "" if owner == name else DECOY)
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(desk.root / "keys"))
    if name != "anthropic":
        desk.write("keys/anthropic-api-key", DECOY)
    desk.provider.speaks = name
    desk.configure(**{"provider": name, "checker": None, **SETTINGS[name], **more})


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("anthropic", "ANTHROPIC_API_KEY"),
        ("bedrock", "AWS_BEARER_TOKEN_BEDROCK"),
        ("bedrock", "AWS_ACCESS_KEY_ID"),
        ("bedrock", "bedrock-key"),
        ("vertex", "GOOGLE_APPLICATION_CREDENTIALS"),
        ("vertex", "vertex-key"),
        ("foundry", "ANTHROPIC_FOUNDRY_API_KEY"),
        ("foundry", "foundry-key"),
    ],
)
def test_a_provider_gets_its_own_key_at_its_own_address_and_nothing_else_is_tried(
    desk, provider, decoys, simulated, monkeypatch, name, source
):
    choose(desk, monkeypatch, name, budget={"seconds": 86400})
    code, printed = command("run", "--root", desk.root)
    assert (code, source in printed, provider.knocks) == (2, True, [])

    key = KEY
    if name == "vertex":
        key, provider.accepts = service_account(decoys.url), signed_for_google(simulated)
    elif source in ("bedrock-key", "AWS_ACCESS_KEY_ID"):
        key, provider.accepts = json.dumps({"AccessKey": ACCESS_KEY}), signed_for_aws
    if source.islower():
        desk.write(f"keys/{source}", f"{key}\n")
    elif source == "AWS_ACCESS_KEY_ID":
        for variable, value in zip(
            (source, "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"), ACCESS_KEY.values(), strict=True
        ):
            monkeypatch.setenv(variable, value)
    else:
        monkeypatch.setenv(source, str(desk.write("key.json", key)) if name == "vertex" else key)

    def after_two_hours(request):
        simulated.now += 7200
        return opens("geology.md")

    redirect = fault(307, f"{KEY} has moved.", location=f"{decoys.url}/v1/messages")
    provider.proposer = [after_two_hours, proposes(idea(), idea("Wrong", "9")), redirect]
    assert (desk.calls(), desk.offered(), desk.cause()) == (4, ["Thinner gravel"], "not_found")
    assert name == "vertex" or "[key] has moved" in desk.packet()["stop"]["message"]
    assert provider.checks[0]["model"] == ("eu.anthropic." if name == "bedrock" else "") + CHECKER


def test_a_clouds_own_error_is_quoted_and_its_caps_hold(desk, provider, monkeypatch):
    choose(desk, monkeypatch, "bedrock", budget={"usd_per_run": 0.01})
    monkeypatch.setenv("AWS_BEARER_TOKEN_BEDROCK", KEY)
    assert (desk.calls(), desk.cause()) == (0, "usd_per_run")
    for body in ({"message": "Use an inference profile."}, [{"error": {"message": "Enable the model."}}]):
        desk.configure({"rounds": 10 + len(provider.bodies)}, provider="bedrock", **SETTINGS["bedrock"])
        provider.proposer = [Raw(400, json.dumps(body).encode())]
        assert (desk.calls(), desk.cause()) == (1, "declined")
        assert str(body).split("'")[-2] in desk.packet()["stop"]["message"]


@pytest.mark.parametrize(
    ("name", "region", "model", "address", "usd"),
    [
        ("anthropic", None, PROPOSER, "api.anthropic.com", 0.012),
        (
            "bedrock",
            "us-east-1",
            f"global.anthropic.{PROPOSER}",
            "bedrock-runtime.us-east-1.amazonaws.com",
            0.012,
        ),
        (
            "bedrock",
            "eu-west-1",
            f"eu.anthropic.{PROPOSER}",
            "bedrock-runtime.eu-west-1.amazonaws.com",
            0.0132,
        ),
        ("vertex", "global", PROPOSER, "aiplatform.googleapis.com/v1", 0.012),
        ("vertex", "eu", PROPOSER, "aiplatform.eu.rep.googleapis.com/v1", 0.0132),
        ("vertex", "us-east5", PROPOSER, "us-east5-aiplatform.googleapis.com/v1", 0.0132),
    ],
)
def test_the_region_gives_the_address_and_the_price(network, name, region, model, address, usd):
    settings = ModelSettings(provider=name, region=region, proposer=model)
    assert settings.address == f"https://{address}"
    assert Access(settings, BUDGET, None).price(model, Tokens(1000, 1000)) == pytest.approx(usd)


def test_what_cannot_work_is_named_before_any_client_is_built(desk, provider, decoys, monkeypatch):
    monkeypatch.setitem(sys.modules, "savefold_daemon.model.sdk", None)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "DUMMYKEYID")
    federated = {
        "type": "external_account",
        "token_url": decoys.url,
        "credential_source": {"url": decoys.url},
    }
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(desk.write("key.json", json.dumps(federated))))

    def error(**model):
        desk.configure(**{"checker": None, **model})
        code, printed = command("run", "--root", desk.root)
        assert code == 2
        return " ".join(printed.split())

    assert "needs a `region`" in error(provider="bedrock")
    assert "`model.region`" in error(provider="vertex", region="elsewhere.invalid/")
    assert "no meaning with `provider: anthropic`" in error(region="eu-west-1")
    assert "needs a `base_url`" in error(provider="foundry", base_url=None)
    assert "has no known price" in error(provider="foundry", proposer="our-deployment")
    assert "needs a `checker`" in error(provider="bedrock", region="eu-west-1", proposer="arn:aws:bedrock:x")
    assert "lacks its id or its secret" in error(provider="bedrock", **SETTINGS["bedrock"])
    assert "not a service account's key" in error(provider="vertex", **SETTINGS["vertex"])
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", f'{{"private_key": "{KEY}"}}')
    assert KEY not in error(provider="vertex", **SETTINGS["vertex"])
    monkeypatch.setitem(sys.modules, "botocore", None)
    assert "savefold[bedrock]" in error(provider="bedrock", **SETTINGS["bedrock"])
    assert provider.knocks == []


def test_the_watch_stops_a_connection_and_a_look_up_before_they_are_made(provider, network):
    OWN_PORTS.remove(provider.server_address[1])
    with socket.socket() as client, pytest.raises(StrayConnectionError):
        client.connect(provider.server_address)
    with pytest.raises(StrayConnectionError):
        socket.getaddrinfo(*provider.server_address)
    assert network.stopped == [provider.server_address] * 2
    network.stopped.clear()
