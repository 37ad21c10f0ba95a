"""On a real Ray cluster on loopback."""

import os
import subprocess
import sys

import pytest

from textattack_probe.engine.execution.ray_pool import connected, gpu_share

AUDIT = ["audit", "tests.toys:mortal"]
ATTACKS = ["--attack", "probe-char", "--attack", "deepwordbug"]


@pytest.mark.parametrize(("gpus", "workers", "share"), [(0, 4, 0), (4, 2, 1), (2, 3, 0.5), (1, 3, 0.333)])
def test_gpus_are_shared_out(gpus, workers, share):
    assert gpu_share(gpus, workers) == share


def test_workers_without_ray_are_refused_with_the_remedy(cli, reviews, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    done = cli(*AUDIT, reviews, *ATTACKS, "--out", tmp_path / "run", "--workers", 2)
    assert (done.status, "pip install ray" in done.err) == (2, True)


@pytest.mark.slow
def test_a_killed_worker_s_example_is_retried(cli, reviews, tmp_path, stored, monkeypatch):
    cli(*AUDIT, reviews, *ATTACKS, "--out", tmp_path / "alone")
    monkeypatch.setenv("TOY_MARKER", str(marker := tmp_path / "killed"))
    done = cli(*AUDIT, reviews, *ATTACKS, "--out", tmp_path / "ray", "--workers", 2)
    assert (done.status, marker.exists()) == (0, True), done.err
    assert stored(tmp_path / "ray") == stored(tmp_path / "alone")


@pytest.mark.slow
def test_an_example_that_kills_every_worker_of_a_running_cluster_is_an_error(reviews, tmp_path, stored, monkeypatch):
    monkeypatch.setenv("TOY_MARKER", str(tmp_path / "killed"))
    monkeypatch.setenv("TOY_ALWAYS", "1")
    monkeypatch.setattr("ray._private.ray_constants.ENABLE_RAY_CLUSTER", True)  # As when Ray was imported before.
    with connected(None) as ray:
        address = ray.get_runtime_context().gcs_address
        assert address.startswith("127.0.0.1:")
        options = ["--attack", "probe-char", "--out", tmp_path / "run", "--ray-address", address, "--workers", "2"]
        subprocess.run(
            [sys.executable, "-m", "textattack_probe", *AUDIT, reviews, *options],
            env=os.environ,
            check=True,
            timeout=400,
        )
    rows = stored(tmp_path / "run")
    assert len(rows) == 10
    assert [(row["id"], row["error"]) for row in rows if row["error"]] == [("6", "Its worker died 3 times.")]
