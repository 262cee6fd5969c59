import os
import shutil
import sys

import pytest

DIES_ONCE = """\
import os, pathlib, signal
from sklearn.linear_model import LogisticRegression
class Greedy(LogisticRegression):
    def fit(self, X, y):
        if pathlib.Path("short-of-memory").exists():
            os.kill(os.getpid(), signal.SIGKILL)
        return super().fit(X, y)
"""


def test_a_job_killed_for_memory_is_explained_and_made_up(fresh):
    (fresh / "greedy.py").write_text(DIES_ONCE)
    (fresh / "short-of-memory").touch()
    fresh.configure(algorithms={"mine": {"estimator": "greedy.Greedy"}})
    assert "lack of memory" in fresh.sh("heldout run", code=1)
    (fresh / "short-of-memory").unlink()
    assert "collect" not in fresh.run()
    assert fresh.summary["chosen"] == "mine"


@pytest.mark.slow
@pytest.mark.skipif(os.geteuid() != 0, reason="mounting a small disk needs root")
@pytest.mark.parametrize("share", [0.1, 0.5, 0.95])
def test_a_full_disk_is_explained_and_survived(fresh, original, tmp_path, share):
    written = [p for name in ("work", "results") for p in (original / name).rglob("*")]
    needed = sum({p.stat().st_ino: p.stat().st_size for p in written if p.is_file()}.values())
    kilobytes = int(share * needed / 1024)
    (tmp_path / "disk").mkdir()
    (tmp_path / "steps.sh").write_text(f"""
        set -e
        mount -t tmpfs -o size=50m none ../disk && cp -r . ../disk && cd ../disk
        used=$(df --output=used . | tail -1)
        mount -o remount,size=$((used + {kilobytes}))k .
        if heldout run; then exit 9; fi
        mount -o remount,size=50m .
        heldout run && cp -r results ../study/
    """)
    assert "No space left" in fresh.sh("unshare --mount sh ../steps.sh")
    assert fresh.numbers == original.numbers


@pytest.mark.slow
def test_runs_killed_at_random_moments_end_alike(folder, request):
    output = folder.sh(f"{sys.executable} {request.config.rootpath}/scripts/kills.py 3")
    assert "3 of 3 kills" in output


@pytest.mark.slow
@pytest.mark.skipif(
    not shutil.which("slurmctld") or os.geteuid() != 0, reason="needs SLURM's daemons and root"
)
def test_slurm_gives_the_local_runs_bytes(fresh, original, request):
    quick = "--slurm-init-seconds-before-status-checks 7 --seconds-between-status-checks 7"
    # The config is spoilt once jobs are queued: they must not read it.
    (fresh / "steps.sh").write_text(f"""
        (until squeue --noheader | grep -q .; do sleep 0.1; done; echo junk >config/config.yaml) &
        snakemake --profile profiles/slurm --slurm-status-command squeue {quick}
    """)
    output = fresh.sh(f"{request.config.rootpath}/scripts/one-node-slurm.sh sh steps.sh")
    assert output.count("has been submitted with SLURM jobid") >= 10
    assert (fresh / "config/config.yaml").read_text() == "junk\n"
    assert fresh.numbers == original.numbers
