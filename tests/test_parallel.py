import operator
import os
from functools import partial

import pytest

from physaudit import InputError, evolve
from physaudit.parallel import spread

RUNS = [partial(evolve, seed=seed, population=100, generations=4) for seed in range(6)]


def campaign(**where):
    return list(spread(operator.call, RUNS, **where))


def test_local_processes_give_the_same_results():
    assert campaign(jobs=2) == campaign()


def test_no_jobs_is_refused():
    with pytest.raises(InputError):
        campaign(jobs=0)


def test_a_dask_cluster_gives_the_same_results_though_a_worker_dies(tmp_path):
    distributed = pytest.importorskip("distributed", reason="needs the `cluster` extra")
    died = tmp_path / "died"

    def run_or_die(run):
        if run.keywords["seed"] == 3 and not died.exists():
            died.touch()
            os._exit(1)
        return run()

    cluster = distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        local_directory=tmp_path,
    )
    with cluster, distributed.Client(cluster) as client:
        found = list(spread(run_or_die, RUNS, executor=client.get_executor()))
    assert died.exists()
    assert found == campaign()
