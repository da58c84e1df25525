"""A Ray cluster on loopback: a head without cores, so that all work goes to its one worker node."""

import secrets

import pytest


@pytest.fixture
def ray_address(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("ray")
    settings = {
        "HOME": str(home),
        "RAY_AUTH_TOKEN": secrets.token_hex(),
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_USAGE_STATS_REPORT_URL": "none",  # or the head reports that it does not report
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on Linux too, this keeps Ray on loopback
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    # Without this file, a head asks the clouds' metadata services where it is, usage stats or not.
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    from ray.cluster_utils import Cluster  # which reads those settings as it is imported

    cluster = Cluster()
    try:
        cluster.add_node(node_ip_address="127.0.0.1", num_cpus=0, include_dashboard=False)
        cluster.add_node(node_ip_address="127.0.0.1", num_cpus=1)
        yield cluster.address
    finally:
        cluster.shutdown()
