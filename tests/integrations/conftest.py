import pytest


@pytest.fixture(scope="session")
def proxy(upstream, tmp_path_factory):
    """LiteLLM keeps its guardrails in globals, so a process can start it only once."""
    from litellm_proxy import running_proxy

    with running_proxy(upstream, tmp_path_factory.mktemp("litellm")) as client:
        yield client
