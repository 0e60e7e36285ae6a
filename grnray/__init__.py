"""Gene regulatory networks from expression time courses.

    network = grnray.infer("timeseries.tsv")
    network.edges.head()

Each name is imported when it is first used, so importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from grnray.analysis.evaluate import evaluate as evaluate
    from grnray.analysis.prediction import predict as predict
    from grnray.analysis.suggestion import suggest as suggest
    from grnray.data.expression import Expression as Expression
    from grnray.errors import InputError as InputError
    from grnray.errors import RunError as RunError
    from grnray.inputs.readers.read import read as read
    from grnray.inputs.readers.read import write_sheet as write_sheet
    from grnray.report.page import write_report as write_report
    from grnray.run.api import infer as infer
    from grnray.run.drivers import drivers as drivers
    from grnray.run.network import Network as Network
    from grnray.run.network import load as load
    from grnray.run.validate import validate as validate
    from grnray.settings import Settings as Settings
    from grnray.storage.export import export as export
    from grnray.sweeps.run import sweep as sweep
    from grnray.sweeps.simulate import simulate as simulate

__version__ = "0.3.0"

_HOMES = {
    "read": "inputs.readers.read",
    "write_sheet": "inputs.readers.read",
    "infer": "run.api",
    "validate": "run.validate",
    "evaluate": "analysis.evaluate",
    "load": "run.network",
    "simulate": "sweeps.simulate",
    "sweep": "sweeps.run",
    "drivers": "run.drivers",
    "predict": "analysis.prediction",
    "suggest": "analysis.suggestion",
    "export": "storage.export",
    "write_report": "report.page",
    "Expression": "data.expression",
    "Network": "run.network",
    "Settings": "settings",
    "InputError": "errors",
    "RunError": "errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'grnray' has no attribute '{name}'")
    return getattr(import_module(f"grnray.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
