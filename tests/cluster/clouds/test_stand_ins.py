"""The checks that the other tests lean on can fail."""

import pytest

from .discovery import documents


@pytest.mark.parametrize("pool, words", [
    ({"initialNodes": 0}, "has no field initialNodes"),
    ({"config": {"taints": [{"effect": "NoSchedule"}]}}, "cannot be 'NoSchedule'"),
    ({"config": {"accelerators": [{"acceleratorCount": 1}]}}, "is no string"),
    ({"status": "RUNNING"}, "is output only"),
])
def test_the_discovery_documents_refuse_a_wrong_request(pool, words):
    container = documents()[1]
    method, _ = container.find("POST", "/v1/projects/p/locations/l/clusters/c/nodePools")
    with pytest.raises(AssertionError, match=words):
        container.check({"nodePool": pool}, method["request"], "request", sent=True)
