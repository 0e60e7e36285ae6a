"""Whether a cluster has the packages that grnray needs, and its nodes give the same results."""

import shlex
from collections.abc import Iterable, Mapping
from importlib.metadata import distributions, version

from packaging.requirements import Requirement

from grnray.errors import InputError

NEEDED = ("numba", "numpy", "pandas", "pyarrow", "pydantic", "scipy")
"""Workers must have these, in the driver's major and minor version."""

ANY_VERSION = ("filelock", "platformdirs", "psutil", "threadpoolctl")


def versions() -> dict[str, str]:
    return {name: version(name) for name in NEEDED + ANY_VERSION}


def compare(theirs: Mapping[str, str | None], where: str) -> None:
    """Raise `InputError` if a package is missing there, or differs from ours."""
    problems, wanted = [], []
    for name, needed in versions().items():
        if (found := theirs.get(name)) is None:
            problems.append(f"{name} is missing")
        elif name in NEEDED and found.split(".")[:2] != needed.split(".")[:2]:
            problems.append(f"{name} is {found} there and {needed} here")
        else:
            continue
        wanted.append(f"{name}=={needed}")
    _refuse(problems, wanted, where)


def require(requirements: Iterable[str], where: str) -> None:
    """Raise `InputError` unless this Python meets the requirements, written as for pip."""
    problems, wanted = [], []
    for text in requirements:
        requirement = Requirement(text)
        if requirement.marker and not requirement.marker.evaluate({"extra": ""}):
            continue  # an optional extra
        if not (copies := list(distributions(name=requirement.name))):
            problems.append(f"{requirement.name} is missing")
        elif not requirement.specifier.contains(copies[0].version, prereleases=True):
            problems.append(f"{requirement.name} is {copies[0].version}")
        else:
            continue
        wanted.append(text)
    _refuse(problems, wanted, where)


def _refuse(problems: list[str], wanted: list[str], where: str) -> None:
    if problems:
        raise InputError(
            f"The packages on {where} do not match: {'; '.join(problems)}. "
            f"On every node, run: pip install {shlex.join(wanted)}"
        )
