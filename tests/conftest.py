"""Fixtures and Hypothesis settings for the whole suite."""

import os

import pytest
from hypothesis import HealthCheck, settings

# `quick` tries the same examples in every run. The others are for scripts/test-fresh.
settings.register_profile(
    "quick",
    max_examples=100,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
for name, examples in (("fresh", 1000), ("thorough", 5000)):
    settings.register_profile(
        name, settings.get_profile("quick"), max_examples=examples, derandomize=False
    )
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


def pytest_generate_tests(metafunc):
    if "backend" in metafunc.fixturenames:
        from wordgate._core.base import kernels

        metafunc.parametrize("backend", kernels.available(), indirect=True)


@pytest.fixture
def backend(request):
    """Runs the test once for each instruction set that this processor has.

    The choice applies to the guards that the test builds.
    """
    import wordgate
    from wordgate._core.base import kernels

    before = wordgate.backend()
    kernels.select(request.param)
    yield request.param
    kernels.select(before)


@pytest.fixture(scope="session")
def upstream():
    """The guards' tests also run where the servers' dependencies are not installed."""
    from gateway.servers import Upstream

    with Upstream() as server:
        yield server
        server.shutdown()
