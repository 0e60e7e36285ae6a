"""Settings from a TOML file, `KEY=VALUE` assignments and keywords. Errors name the key."""

import difflib
import re
import tomllib
import warnings
from collections.abc import Container, Iterable, Iterator, Mapping
from typing import Any, TypeAlias

from pydantic import BaseModel, ValidationError

from grnray.errors import InputError
from grnray.settings import Settings
from grnray.settings.scope import scopes, unused
from grnray.settings.validate import reason
from grnray.storage.location import Location, Source

Config: TypeAlias = "Source | Mapping[str, Any] | Settings | None"


def load_settings(
    config: Config = None,
    assignments: Iterable[str] = (),
    absent: Container[str] = (),
    **given: Any,
) -> Settings:
    """The settings of one run. One that was given, and that the run would not read, is refused.

    `absent` holds the roles of the inputs that the run lacks.
    """
    values = gather(config)
    chosen = gather(None, assignments, **given)
    idle = unused(build(values | chosen), absent)
    if _is_record(values):
        values = _without(values, idle)
    values |= chosen
    refuse({key: idle[key] for key in values if key in idle})
    return build(values)


def refuse(idle: Mapping[str, str]) -> None:
    """Stop at any setting without an effect, with the sentences that say where it applies."""
    if idle:
        raise InputError("\n".join(f"{key} has no effect here. {why}" for key, why in idle.items()))


def gather(config: Config = None, assignments: Iterable[str] = (), **given: Any) -> dict[str, Any]:
    """What the sources give, by dotted key; a later one wins.

    Keys may be dotted (`fcm.islands`) or nested. A keyword that is None is not given.
    """
    if isinstance(config, Settings):
        config = config.model_dump(exclude_unset=True)
    elif config is not None and not isinstance(config, Mapping):
        config = read_toml(Location(config))
    values = dict(flatten(config or {}))
    values.update(flatten(dict(map(_parse_assignment, assignments))))
    values.update((key, value) for key, value in flatten(given) if value is not None)
    return values


def build(values: Mapping[str, Any]) -> Settings:
    """Check values by dotted key, whether or not they apply. The preset fills in the rest."""
    known = dict(scopes(Settings))
    tree: dict[str, Any] = {}
    for key, value in values.items():
        if key not in known:
            raise InputError(_unknown(key, known))
        *sections, name = key.split(".")
        branch = tree
        for section in sections:
            branch = branch.setdefault(section, {})
        branch[name] = value
    try:
        return Settings.model_validate(tree)
    except ValidationError as error:
        raise InputError(_explain(error, values)) from None


def flatten(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each value of nested settings, with its dotted key."""
    for name, value in tree.items():
        key = prefix + name.replace("-", "_")
        if isinstance(value, BaseModel):
            value = value.model_dump(exclude_unset=True)
        if isinstance(value, Mapping):
            yield from flatten(value, f"{key}.")
        else:
            yield key, value


def read_toml(file: Location) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_bytes().decode("utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror or error}") from None
    except ValueError as error:
        raise InputError(f"{file} is not valid TOML in UTF-8: {error}") from None


def _is_record(values: Mapping[str, Any]) -> bool:
    """Nobody types most of the settings: these are those of a `run.json`, of whatever version."""
    return len(values) > len(dict(scopes(Settings))) / 2


def _without(record: Mapping[str, Any], idle: Mapping[str, str]) -> dict[str, Any]:
    """Leave out what the run does not read, and warn if that is more than the preset filled in."""
    defaults = gather(build({"preset": record.get("preset", "default")}).model_dump())
    for key, value in record.items():
        if key in idle and (tuple(value) if isinstance(value, list) else value) != defaults[key]:
            warnings.warn(f"{key} = {value} has no effect here. {idle[key]}", stacklevel=4)
    return {key: value for key, value in record.items() if key not in idle}


def _parse_assignment(assignment: str) -> tuple[str, Any]:
    key, equals, text = (part.strip() for part in assignment.partition("="))
    if not (key and equals):
        raise InputError(f"--set takes KEY=VALUE, as in --set fdr=0.1, not '{assignment}'.")
    if text == "null":
        return key, None
    if "," in text and re.fullmatch(r"[-\d., ]+", text):
        return key, [number.strip() for number in text.split(",")]
    if not re.fullmatch(r"""[\["'{].*|[\d.]+[eE]\+?\d+""", text):
        return key, text  # the setting's type decides whether 2020 is a number or a name
    try:
        return key, tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return key, text


def _unknown(key: str, known: Iterable[str]) -> str:
    inside = [name for name in known if name.startswith(f"{key}.")]
    if inside:
        return f"'{key}' is a group of settings. Set one of: {', '.join(inside)}."
    close = [name for name in known if name.endswith(f".{key}")]
    if close := close or difflib.get_close_matches(key, known):
        return f"Unknown setting '{key}'. Did you mean {' or '.join(close)}?"
    return f"Unknown setting '{key}'. The settings are: {', '.join(known)}."


def _explain(error: ValidationError, values: Mapping[str, Any]) -> str:
    """One line for each wrong setting; the alternatives of a union share theirs."""
    reasons: dict[str, list[str]] = {}
    for problem in error.errors():
        place = ".".join(map(str, problem["loc"]))
        key = next((key for key in values if f"{place}.".startswith(f"{key}.")), None)
        subject = f"Setting {key} = {values[key]}" if key else f"Settings {place}".strip()
        reasons.setdefault(subject, []).append(reason(problem))
    return "\n".join(f"{subject}: {', or '.join(why)}." for subject, why in reasons.items())
