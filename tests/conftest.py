import gc
import os

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

from harness import DATA, SEED
from harness.network import watched
from harness.office import Office
from harness.provider import KEY, Provider

settings.register_profile(
    "seeded",
    derandomize=False,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    if config.option.hypothesis_seed is None:
        config.option.hypothesis_seed = str(SEED)  # Its plugin takes the number 0 for no seed.
    # Hypothesis also draws the literals of whichever modules are imported by then, and has no setting for
    # that. A seed would give other cases in each order of tests, so a failure could not be repeated.
    pytest.MonkeyPatch().setattr(providers, "_get_local_constants", providers.Constants)


def pytest_collection_finish():
    gc.freeze()  # Or each full collection walks through every module and test again.


@pytest.fixture(scope="session")
def data():
    """The public reference data beside the checkout."""
    if not DATA.is_dir():
        pytest.skip("the reference data in ../shared/data is absent")
    return DATA


@pytest.fixture
def office(tmp_path):
    return Office(tmp_path / "workspace")


@pytest.fixture
def network():
    """No connection or look-up but those of the test's own servers."""
    with watched() as watch:
        yield watch
    assert watch.stopped == []


@pytest.fixture
def provider(monkeypatch, network):
    """A scripted model on loopback, with a dummy key and no other."""
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "AWS_", "GOOGLE_", "CREDENTIALS_DIRECTORY")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    server = Provider()
    yield server
    server.close()
    assert server.refusals == []
