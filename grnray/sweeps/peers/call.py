"""`python call.py FILE.py NAME INPUTS OUTPUT CLOCK` calls a user's function, and saves its table.

CLOCK gets the CPU seconds of loading the file and of the call, without those of starting Python.
"""

import inspect
import os
import pickle
import sys
import time
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

import pandas as pd

COLUMNS = ["regulator", "target", "score"]


def main(file: str, name: str, inputs: str, output: str, clock: str) -> None:
    given, began = pickle.loads(Path(inputs).read_bytes()), _cpu()
    if not callable(function := getattr(_load(Path(file).absolute()), name, None)):
        sys.exit(f"{file} has no function {name}.")
    usual = [given.pop(one) for one in ("expression", "regulators", "prior", "seed")]
    asked = {one: given[one] for one in inspect.signature(function).parameters if one in given}
    table = function(*usual, **asked)
    Path(clock).write_text(str(_cpu() - began))
    _as_table(table).to_csv(output, sep="\t", index=False, lineterminator="\n")


def _load(file: Path) -> ModuleType:
    sys.path.insert(0, str(file.parent))
    module = ModuleType(f"_{file.stem}" if file.stem in sys.modules else file.stem)
    module.__file__, sys.modules[module.__name__] = str(file), module
    SourceFileLoader(module.__name__, str(file)).exec_module(module)
    return module


def _as_table(returned: Any) -> pd.DataFrame:
    if returned is None:
        sys.exit("The function returned nothing.")
    table = pd.DataFrame(returned)
    if table.index.nlevels == 2 and not set(COLUMNS[:2]) <= set(table):
        table = table.reset_index()
    if set(COLUMNS) <= set(table):
        return table.filter([*COLUMNS, "sign", "lag", "selected"])
    if not table.shape[1]:
        return pd.DataFrame(columns=COLUMNS)
    if table.shape[1] == 3 and pd.api.types.is_numeric_dtype(table.dtypes.iloc[2]):
        named = [one for one in COLUMNS[:2] if one in table]
        if all(table.columns[COLUMNS.index(one)] == one for one in named):
            return table.set_axis(COLUMNS, axis=1)
    sys.exit(f"The function must return the columns {COLUMNS}, not {list(table.columns)[:5]}.")


def _cpu() -> float:
    return time.process_time() + os.times().children_user + os.times().children_system


if __name__ == "__main__":
    main(*sys.argv[1:])
