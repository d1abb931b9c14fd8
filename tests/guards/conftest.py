import pytest

import wordgate
from wordgate import reference

pytest.register_assert_rewrite("guard_cases")


@pytest.fixture(params=[wordgate, reference], ids=["core", "reference"])
def guards(request):
    """The two implementations, for the tests that state a rule by example."""
    return request.param
