import pytest

from .servers import Gateway
from .support import AFTER, BEFORE, entry


@pytest.fixture(scope="session")
def gateway(upstream, tmp_path_factory):
    config = {
        "plugins": [entry(["secret"], BEFORE), entry(["badword"], AFTER)],
        "max_request_bytes": 100_000,
        "pass_through": ["/v1/files"],
    }
    with Gateway(tmp_path_factory.mktemp("gateway"), config, upstream.url) as server:
        yield server
