"""From the T cells' counts to their drivers, beside decoupler's ULM. Each is a whole process."""

import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import psutil

ROUNDS = 2
DECOUPLER = """
import sys
import decoupler, numpy as np, pandas as pd

counts, samples = (pd.read_table(name, index_col=0) for name in sys.argv[1:3])
counts = counts[counts.max(axis=1) >= 10]
logs = np.log2(counts / counts.sum() * counts.sum().mean() + 5).T
means = logs.groupby([samples.condition, samples.time]).mean()
prior = pd.read_csv(sys.argv[3])[["source", "target", "weight"]]
change = (means.loc["act"] - means.loc["ctr"]).rename(index=str)
print(decoupler.mt.ulm(change, prior, tmin=5)[0].abs().max().nlargest(10))
"""


def measure(data: Path) -> list[dict[str, Any]]:
    """The best of two rounds, so that both find their caches filled."""
    folder, organisms = data / "responses" / "tcell", data / "organisms"
    files = folder / "expression.tsv.gz", folder / "samples.tsv"
    prior = organisms / "human" / "collectri_human_net.csv"
    command = ["-m", "grnray", "drivers", files[0], "--samples", files[1], "--controls", "ctr"]
    theirs = _seconds("-c", DECOUPLER, *files, prior)
    ours = {
        "--prior": _seconds(*command, "--prior", prior),
        "--organism": _seconds(*command, "--organism", "human", "--from", organisms),
    }
    return [
        {"work": f"drivers {name}", "clock": clock, "cpu": cpu, "decoupler's clock": theirs[0]}
        | {"decoupler's cpu": theirs[1], "ratio": theirs[1] / cpu}
        for name, (clock, cpu) in ours.items()
    ]


def _seconds(*words: Any) -> tuple[float, float]:
    """By the clock, and of CPU."""

    def now() -> tuple[float, float]:
        used = psutil.Process().cpu_times()
        return time.perf_counter(), used.children_user + used.children_system

    rounds = []
    for _ in range(ROUNDS):
        before = now()
        subprocess.run([sys.executable, *map(str, words)], check=True, capture_output=True)
        after = now()
        rounds.append((after[0] - before[0], after[1] - before[1]))
    return min(rounds)
