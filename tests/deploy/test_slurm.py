"""deploy/slurm.sh on a real Slurm of two nodes, inside namespaces that hold only loopback."""

import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from grnray.runtime.cluster.local import private_environment
from tests.conftest import ROOT
from tests.sweeps.specs import write_spec

pytestmark = pytest.mark.deploy

CONFIGURATION = """
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SlurmdParameters=config_overrides
StateSaveLocation={folder}
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/%n.pid
SlurmdSpoolDir={folder}/%n
NodeName=one NodeHostname=localhost NodeAddr=127.0.0.1 Port=17001 CPUs=1 RealMemory=4000
NodeName=two NodeHostname=localhost NodeAddr=127.0.0.1 Port=17002 CPUs=1 RealMemory=4000
PartitionName=all Nodes=ALL Default=YES
"""

SESSION = """
set -e
mount -t tmpfs tmpfs /dev/shm  # a short path for Ray's sockets, which goes with the namespace
ip link set lo up
ip address add 192.0.2.1/32 dev lo  # with 127.0.0.1 alone, getaddrinfo denies Slurm any address
hostname localhost
slurmctld -D 2>slurmctld.log &
slurmd -D -N one 2>one.log &
slurmd -D -N two 2>two.log &
sbatch --wait --output=job.log "$0" sweep spec.toml -o out --datasets map
"""


def test_a_sweep_runs_on_the_nodes_of_a_slurm_job(tmp_path):
    write_spec(tmp_path)
    (tmp_path / "slurm.conf").write_text(CONFIGURATION.format(folder=tmp_path))
    environment = os.environ | private_environment(tmp_path)
    environment |= {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}:/usr/sbin",
        "SLURM_CONF": str(tmp_path / "slurm.conf"),
        "HEAD_IP": "127.0.0.2",
        "RAY_TMPDIR": "/dev/shm",
        "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:9/",
    }
    private = ["unshare", "--net", "--uts", "--pid", "--fork", "--mount-proc", "--kill-child"]
    command = [*private, "bash", "-c", SESSION, ROOT / "deploy/slurm.sh"]
    done = subprocess.run(command, cwd=tmp_path, env=environment, timeout=400)
    logs = {log.name: log.read_text() for log in tmp_path.glob("*.log")}
    assert done.returncode == 0, logs
    assert "2 of 2 nodes have joined." in logs["job.log"], logs["job.log"]
    assert list(pd.read_table(tmp_path / "out/results.tsv")["status"]) == ["finished"] * 4
