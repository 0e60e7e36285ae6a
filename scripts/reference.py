"""Write docs/reference.md from the commands, the settings and the docstrings.

python scripts/reference.py
"""

import ast
import inspect
import json
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import typer.main

import grnray
from grnray.cli.app import app
from grnray.settings import Settings
from grnray.settings.base import Section
from grnray.settings.scope import EXPERT, Needs, Only

PAGE = Path(__file__).parent.parent / "docs" / "reference.md"

_TOP = """# Reference

[Commands](#commands), [settings](#settings) and the [Python API](#python-api).
`python scripts/reference.py` writes this page from the code."""

_COMMANDS = """## Commands

Results go to standard output, and progress and messages to standard error.
[Running](running.md#where-the-work-runs) explains the exit status."""

_SETTINGS = """## Settings

Give them with `--set KEY=VALUE`, in a TOML file with `--config`, or as `settings=` in Python.
[Running](running.md#settings) has the syntax. The last column is empty where the paper preset has
the same default. *Expert* marks a switch that turns off a part of the model to measure what it
adds. Leave those alone for your own data."""

_API = """## Python API

Every name is in the `grnray` package. A path may also be an `s3://` or `gs://` URI."""

_BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}
_TYPES = {"boolean": "`true`, `false`", "null": "`null`", "string": "text"}


def page() -> str:
    parts = [_TOP, _COMMANDS, *_commands(typer.main.get_command(app), "grnray", {})]
    parts += [_SETTINGS, *_settings(Settings.model_validate({}), Settings(preset="paper"), "")]
    parts += [_API, *(part for name in grnray.__all__ for part in _public(name))]
    return "\n\n".join(parts) + "\n"


def _table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    cells = [[" ".join(cell.split()).replace("|", r"\|") for cell in row] for row in rows]
    header = list(header)
    lines = [f"| {' | '.join(row)} |" for row in (header, *cells)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def _commands(command: Any, name: str, described: dict[tuple[str, str], str]) -> Iterator[str]:
    """`described` holds the command under which each row has already appeared."""
    if hasattr(command, "commands"):
        for word, inner in command.commands.items():
            yield from _commands(inner, f"{name} {word}", described)
        return
    yield f"### `{name}`"
    yield inspect.cleandoc(command.help)
    rows = [_parameter(one) for one in command.params]
    repeated = [row for row in rows if described.setdefault(row, name) == "grnray infer" != name]
    if len(repeated) > len(rows) / 2:
        rows = [row for row in rows if row not in repeated]
        names = ", ".join(f"`{usage.strip('`').split()[0].rstrip(',')}`" for usage, _ in repeated)
        rows.append((names, "As for `grnray infer`."))
    if rows:
        yield _table(("Argument or option", "Meaning"), rows)


def _parameter(parameter: Any) -> tuple[str, str]:
    value = parameter.metavar or parameter.name.upper()
    if parameter.param_type_name == "argument":
        return f"`{value}`", parameter.help
    usage = ", ".join([*parameter.opts, *parameter.secondary_opts])
    if parameter.is_flag:
        return f"`{usage}`", parameter.help
    default = "" if parameter.default is None else f" Default: {parameter.default}."
    return f"`{usage} {value}`", parameter.help + (" Required." if parameter.required else default)


def _settings(default: Section, paper: Section, prefix: str) -> Iterator[str]:
    schema = type(default).model_json_schema()
    groups = [name for name, value in default if isinstance(value, Section)]
    rows = []
    for name, field in schema["properties"].items():
        if name not in groups:
            ours, theirs = (f"`{_value(getattr(one, name))}`" for one in (default, paper))
            meaning = field["description"] + _scope(type(default), name)
            row = (f"`{prefix}{name}`", meaning, _allowed(field), ours)
            rows.append((*row, "" if theirs == ours else theirs))
    if prefix:
        yield f"### `{prefix.rstrip('.')}`"
        yield schema["description"] + _scope(Settings, prefix.rstrip("."))
    yield _table(("Key", "Meaning", "Values", "Default", "Paper"), rows)
    for name in groups:
        yield from _settings(getattr(default, name), getattr(paper, name), f"{name}.")


def _scope(group: type[Section], name: str) -> str:
    marks = group.model_fields[name].metadata
    words = [one.words for one in marks if isinstance(one, Only | Needs)]
    return (f" Only {' and '.join(words)}." if words else "") + " *Expert.*" * (EXPERT in marks)


def _value(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _allowed(schema: dict[str, Any]) -> str:
    """A JSON schema in a few words."""
    if "anyOf" in schema:
        return "; ".join(map(_allowed, schema["anyOf"]))
    if "enum" in schema or "const" in schema:
        return ", ".join(f"`{one}`" for one in schema.get("enum") or [schema["const"]])
    if "prefixItems" in schema:
        return f"[{', '.join(map(_allowed, schema['prefixItems']))}]"
    if "items" in schema:
        return f"list of {_allowed(schema['items'])}"
    limits = [f"{sign} {_number(schema[key])}" for key, sign in _BOUNDS.items() if key in schema]
    if "multipleOf" in schema:
        limits.append(f"a multiple of {schema['multipleOf']}")
    return f"{_TYPES.get(schema['type'], schema['type'])} {', '.join(limits)}".strip()


def _number(value: float) -> str:
    return f"{int(value) if value % 1 == 0 else value:,}"


def _public(name: str) -> Iterator[str]:
    thing = getattr(grnray, name)
    yield f"### `grnray.{name}`"
    if inspect.isfunction(thing):
        yield f"`{_signature(thing)}`"
    yield inspect.cleandoc(thing.__doc__)
    if inspect.isclass(thing) and thing is not Settings and (rows := list(_members(thing))):
        yield _table(("Member", "Meaning"), rows)


def _signature(function: Any) -> str:
    """Without annotations, whose spelling depends on the versions of Python and pandas."""
    parameters = inspect.signature(function).parameters.values()
    bare = [one.replace(annotation=one.empty) for one in parameters if one.name != "self"]
    return f"{function.__name__}{inspect.Signature(bare)}"


def _members(owner: type) -> Iterator[tuple[str, str]]:
    """Fields with the text that follows them in the source, then properties and methods."""
    for base in owner.__bases__:
        if base.__module__.startswith("grnray.data"):
            yield from _members(base)
    [definition] = ast.parse(inspect.getsource(owner)).body
    for field, after in pairwise([*definition.body, None]):
        if isinstance(field, ast.AnnAssign):
            yield f"`{field.target.id}`", after.value.value if isinstance(after, ast.Expr) else ""
    for name, member in vars(owner).items():
        if not name.startswith("_") and isinstance(member, property):
            yield f"`{name}`", member.__doc__
        elif not name.startswith("_") and inspect.isfunction(member):
            yield f"`{_signature(member)}`", member.__doc__


def main() -> None:
    PAGE.write_text(page(), encoding="utf-8")


if __name__ == "__main__":
    main()
