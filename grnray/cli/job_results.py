"""Move a job's results from a download into the user's folder, with a local run's safeguards."""

import json
from pathlib import Path

from grnray.run.folder import Folder
from grnray.storage.location import Location
from grnray.storage.staging import STAGING
from grnray.sweeps import folder as sweep_folder


def deliver(download: Path, output: Location, overwrite: bool) -> bool:
    """Take one run, or a sweep's finished runs. Return whether there was anything to take.

    If any folder holds another run, nothing is written.
    """
    runs = {}
    for record in sorted(download.rglob("run.json"), key=lambda one: one.parent.name == STAGING):
        source = record.parent.parent if record.parent.name == STAGING else record.parent
        run, place = json.loads(record.read_bytes()), output
        for part in source.relative_to(download).parts:
            place = place / part
        runs[source] = Folder(place, {key: run[key] for key in ("inputs", "settings")}, overwrite)
    summaries = [name for name in sweep_folder.SUMMARIES if (download / name).exists()]
    if not runs and "results.tsv" not in summaries:
        return False
    single = runs.get(download)
    missing = {source: folder for source, folder in runs.items() if not folder.finished()}
    with single.claim() if single else sweep_folder.claim(output, overwrite):
        for source, folder in missing.items():
            folder.finished()  # another run may have come here before the claim
            folder.start()
            folder.receive(Location(source))
        if "results.tsv" in summaries:
            contents = {name: (download / name).read_bytes() for name in summaries}
            sweep_folder.write_summaries(output, contents, overwrite)
    return True
