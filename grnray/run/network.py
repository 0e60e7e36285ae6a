"""A result as users get it: the plain record, with a method for all that can be done with it.

Each method imports what it needs when it is called, so that `load` costs little.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from grnray.data.result import Result
from grnray.data.validation import Validation
from grnray.storage.location import Source
from grnray.storage.result import read_result

if TYPE_CHECKING:
    import anndata
    import networkx
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def load(folder: Source) -> "Network":
    """Open a result folder, wherever it has been moved. The input file is not needed.

    If its `edges.tsv` was edited, a warning says how, and the edges are those that were inferred.
    """
    return Network.of(read_result(folder))


class Network(Result):
    """The result of `grnray.infer` or `grnray.load`."""

    @classmethod
    def of(cls, result: Result) -> Self:
        return cls(**vars(result))

    def plot(
        self,
        path: "Source | None" = None,
        *,
        top: int | None = None,
        min_confidence: float | None = None,
        gene: str | None = None,
        ax: "Axes | None" = None,
        overwrite: bool = False,
    ) -> "Figure":
        """Draw the edges of `cut`, or those of one `gene`. `path` ends in .svg, .pdf or .png.

        A file that is no such figure is replaced only with `overwrite`.
        """
        from grnray.report.figure import plot

        edges = self.cut(top=top, min_confidence=min_confidence)
        return plot(self, edges, gene, path, ax, overwrite)

    def to_networkx(
        self, *, top: int | None = None, min_confidence: float | None = None
    ) -> "networkx.DiGraph":
        """Every gene, and the edges of `cut` with their columns as attributes."""
        from grnray.storage.export import to_networkx

        return to_networkx(self, self.cut(top=top, min_confidence=min_confidence))

    def to_anndata(self) -> "anndata.AnnData":
        """The normalised values, with a row for each series and time and a column for each gene.

        `layers["fitted"]` and, with a prior, `obsm["activities"]` hold those tables. `varp` holds
        the edges' `confidence`, `sign` and `selected`, with a row for each regulator.
        """
        from grnray.storage.annotated import to_anndata

        return to_anndata(self)

    def drivers(
        self, *, condition: str | None = None, against: str | None = None, **options: Any
    ) -> pd.DataFrame:
        """The regulators by their part in a condition's response. See `grnray.drivers`."""
        from grnray.run.drivers import drivers

        return drivers(self, condition=condition, against=against, **options)

    def driver_courses(
        self, *, condition: str | None = None, against: str | None = None
    ) -> pd.DataFrame:
        """Each regulon's `change`, `error`, `score` and `q`, by `condition` and `time`."""
        from grnray.analysis.drivers import driver_courses

        return driver_courses(self, condition=condition, against=against)

    def predict(
        self,
        *,
        knockout: str | Sequence[str] | None = None,
        overexpress: str | Sequence[str] | None = None,
        level: float | None = None,
        condition: str | None = None,
        screen: bool = False,
    ) -> pd.DataFrame:
        """How the other genes respond when some are held. See `grnray.predict`."""
        from grnray.analysis.prediction import predict

        return predict(
            self,
            knockout=knockout,
            overexpress=overexpress,
            level=level,
            condition=condition,
            screen=screen,
        )

    def suggest(self, *, top: int | None = 10) -> pd.DataFrame:
        """The knockouts that would teach most. See `grnray.suggest`."""
        from grnray.analysis.suggestion import suggest

        return suggest(self, top=top)

    def validate(self, **options: Any) -> Validation:
        """Check it without a gold standard, as `grnray.validate` does. `report` then shows that."""
        from grnray.run.validate import validate

        return validate(self, **options)

    def export(self, path: "Source", format: str, **options: Any) -> str:
        """Write the edges in the format of another tool, as `grnray.export` does."""
        from grnray.storage.export import export

        return export(self, path, format, **options)

    def report(self, path: "Source", gold: Any = None, *, overwrite: bool = False) -> None:
        """Write the interactive report, with scores if a gold standard is given."""
        from grnray.report.page import write_report

        write_report(self, path, gold, overwrite=overwrite)

    def __repr__(self) -> str:
        from grnray.report.summary import as_text

        return as_text(self)

    def _repr_html_(self) -> str:
        from grnray.report.summary import as_html

        return as_html(self)
