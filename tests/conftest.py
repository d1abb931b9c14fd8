"""Fixtures and Hypothesis settings for the whole suite."""

import os

import pytest
from hypothesis import HealthCheck, settings

# Seeded, so that a run can be repeated. HYPOTHESIS_PROFILE=thorough searches afresh, for longer.
settings.register_profile(
    "quick",
    max_examples=100,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile(
    "thorough", settings.get_profile("quick"), max_examples=5000, derandomize=False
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
