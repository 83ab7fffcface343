"""A Ray cluster of two nodes on this machine. Run it only under `loopback_settings()`."""

import os
import socket
import threading
import time
from pathlib import Path

import pytest
import ray
from ray.cluster_utils import Cluster

from card_envs.training.evaluate import evaluate
from card_envs.training.train import train
from tests import players
from tests.processes import wait_for
from tests.training.conftest import small

NODE = {"resources": {"TPU": 0}, "node_ip_address": "127.0.0.1"}
QUICK_CHECKS = {
    "health_check_initial_delay_ms": 0,
    "health_check_period_ms": 500,
    "health_check_failure_threshold": 3,
}


class Stranded(players.Counting):
    """On the doomed node it stops in mid-batch. Elsewhere it waits until that has happened."""

    batch_games = 20

    def __init__(self, sign, node=None):
        super().__init__()
        self.sign, self.node, self.driver = sign, node, os.getpid()

    def act(self, decisions):
        if self.node and os.getpid() != self.driver and not decisions.starts.any():
            if ray.get_runtime_context().get_node_id() == self.node:
                self.sign.touch()
                time.sleep(3600)
            wait_for(self.sign.exists)
        return super().act(decisions)


def check_loopback():
    assert os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] == "0"
    assert (Path.home() / "ray_bootstrap_config.yaml").exists()


def one_run(folder):
    """Train with a worker on the second node, lose that, and resume without it."""
    check_loopback()
    run, cluster = Path(folder, "run"), Cluster()
    try:
        cluster.add_node(**NODE, num_cpus=0, include_dashboard=False, _system_config=QUICK_CHECKS)
        doomed = cluster.add_node(**NODE, num_cpus=1)
        where = {"progress": False, "workers": 2, "ray": cluster.address}
        first = train(small(), run, **where)
        with pytest.raises(ValueError, match="too few for 3 workers"):
            train(small(), run, resume=True, **where | {"workers": 3})
        curve = (run / "curve.csv").read_text()

        def pull_the_plug():
            wait_for(lambda: (run / "curve.csv").read_text() != curve)
            doomed.kill_all_processes(check_alive=False, allow_graceful=False)

        threading.Thread(target=pull_the_plug, daemon=True).start()
        with pytest.raises(ChildProcessError) as stop:
            train(small(steps=100_000), run, resume=True, **where)
        resumed = train(small(), run, resume=True, progress=False)
        assert first.steps < resumed.steps < 100_000
        print(stop.value)
    finally:
        cluster.shutdown()


def main(folder):
    check_loopback()
    sign = Path(folder, "stranded")

    def play(name, node=None, **where):
        file = Path(folder, name)
        agent = Stranded(sign, node)
        result = evaluate("jack_change_it", agent, games=160, players=2, record=file, **where)
        return result, file.read_bytes()

    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    expected, cluster = play("here"), Cluster()
    try:
        head = {"include_dashboard": False, "ray_client_server_port": port}
        cluster.add_node(**NODE, **head, _system_config=QUICK_CHECKS)
        doomed = cluster.add_node(**NODE)

        def pull_the_plug():
            wait_for(sign.exists)
            doomed.kill_all_processes(check_alive=False, allow_graceful=False)

        threading.Thread(target=pull_the_plug, daemon=True).start()
        assert play("cluster", doomed.node_id, ray=cluster.address) == expected
        nodes = cluster.global_state.node_table
        wait_for(lambda: not all(node["Alive"] for node in nodes()))
        assert play("client", ray=f"ray://127.0.0.1:{port}") == expected
        print(sorted((node["NodeManagerAddress"], node["Alive"]) for node in nodes()))
    finally:
        cluster.shutdown()
