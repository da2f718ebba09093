"""scripts/slurm-example.sh, with an sbatch that only notes what it is given."""

import os
import shlex
import subprocess

from program import ROOT

SBATCH = """#!/bin/bash
echo "$*" >>"$NOTES/flags"
number=$(wc -l <"$NOTES/flags")
cat >"$NOTES/job$number"
echo "10$number;cluster"
"""


def submit(folder, config):
    (folder / "sbatch").write_text(SBATCH)
    (folder / "sbatch").chmod(0o755)
    return subprocess.run(
        [ROOT / "scripts/slurm-example.sh", folder / "my run", config, "3"],
        env={"PATH": f"{folder}:{os.environ['PATH']}", "NOTES": folder},
        input="",
        capture_output=True,
        text=True,
    )


def test_the_workers_end_with_the_learner(tmp_path):
    assert submit(tmp_path, ROOT / "configs/9x9-gpu.toml").returncode == 0
    _, workers, end = (tmp_path / "flags").read_text().splitlines()
    assert "--array 1-3" in workers
    assert end.endswith("afterany:101 --wrap scancel 102")
    command = shlex.split((tmp_path / "job2").read_text().splitlines()[1])
    assert command[2:5] == ["selfplay", "--run", str(tmp_path / "my run")]


def test_a_missing_config_is_named_and_nothing_is_submitted(tmp_path):
    assert "absent.toml" in submit(tmp_path, "absent.toml").stderr
    assert not (tmp_path / "flags").exists()
