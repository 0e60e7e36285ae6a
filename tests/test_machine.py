import os

import pytest

from grnray.machine import granted_cpus, granted_memory


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """A machine of 64 cores, and a function that writes its control groups."""
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    for name in ("SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE", "SLURM_MEM_PER_NODE"):
        monkeypatch.delenv(name, raising=False)

    def write(groups, files):
        named = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
        for name, text in (named | {"proc/self/cgroup": groups}).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        return tmp_path

    return write


@pytest.mark.parametrize(
    ("groups", "files", "cpus"),
    [
        ("0::/\n", {"cpu.max": "max 100000\n"}, 64),
        ("0::/\n", {"cpu.max": "350000 100000\n"}, 3),
        ("0::/\n", {"cpu.max": "50000 100000\n"}, 1),
        ("0::/a/b\n", {"a/cpu.max": "200000 100000", "a/b/cpu.max": "max 100000"}, 2),
        (
            "4:cpu,cpuacct:/docker/1\n",
            {"cpu,cpuacct/cpu.cfs_quota_us": "400000", "cpu,cpuacct/cpu.cfs_period_us": "100000"},
            4,
        ),
        ("4:cpu:/\n", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 64),
    ],
)
def test_control_groups_limit_the_cpus(machine, groups, files, cpus):
    assert granted_cpus(machine(groups, files)) == cpus


def test_slurm_limits_the_cpus(machine, monkeypatch):
    root = machine("", {})
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", "12")
    assert granted_cpus(root) == 12
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "6")
    assert granted_cpus(root) == 6


def test_memory_is_the_least_that_is_granted(machine, monkeypatch):
    root = machine("0::/job\n", {"memory.max": "max", "job/memory.max": str(300 << 20)})
    assert granted_memory(root) == 300 << 20
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "200")
    assert granted_memory(root) == 200 << 20


def test_a_limit_on_addresses_limits_memory_and_cpus(machine, monkeypatch):
    monkeypatch.setattr("psutil.Process.rlimit", lambda *_: (2**31, 2**31), raising=False)
    monkeypatch.setattr("psutil.RLIMIT_AS", 9, raising=False)
    root = machine("0::/", {})
    assert (granted_memory(root), granted_cpus(root)) == (2**31, 1)
