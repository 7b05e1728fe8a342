"""The base of every group of settings, and one way to report what is wrong with them."""

import difflib
import math
import re
from contextlib import suppress
from numbers import Real
from typing import Any, Literal, Self, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from robot.errors import InputError


class Record(BaseModel):
    """Frozen, checked data. Names and choices ignore letter case, and `-` stands for `_` in names."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _match_names(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        matched: dict[str, Any] = {}
        for key, value in data.items():
            name = plain_name(key)
            if name not in cls.model_fields:
                known = [field.rstrip("_") for field in cls.model_fields]
                raise ValueError(f"unknown setting {str(key)[:60]!r}. {suggest(name, known)}")
            if name in matched:
                raise ValueError(f"{name} is given twice. Remove one")
            annotation = cls.model_fields[name].annotation
            kinds = (annotation, *get_args(annotation))
            if isinstance(value, bool) and (int in kinds or float in kinds):
                raise ValueError(f"{name} is {str(value).lower()}, but should be a number")
            is_choice = any(get_origin(kind) is Literal for kind in kinds)
            matched[name] = value.strip().lower() if is_choice and isinstance(value, str) else value
        return matched

    @classmethod
    def parse(cls, data: Any, source: object) -> Self:
        """Check `data`. Raises InputError, whose message starts with `source`."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            problem = error.errors()[0]
            place = ".".join(map(str, problem["loc"]))
            if problem["type"] == "value_error":
                cause = f"{place + ': ' if place else ''}{problem['ctx']['error']}"
            elif problem["type"] == "missing":
                cause = f"{place} is missing. Add it"
            elif problem["input"] is None:
                cause = f"{place} has no value. Give it one, or leave it out"
            else:
                should = problem["msg"].removeprefix("Input ").replace(f"or instance of {cls.__name__}", "")
                should = should if should.startswith("should") else "it must fit: " + should.lower()
                cause = f"{place or 'it'} is {problem['input']!r:.60}, but {should}"
            raise InputError(f"{source}: {cause}{'' if cause.endswith(('.', '?')) else '.'}") from None


def is_number(value: object) -> bool:
    """numpy's count too."""
    return type(value) is float or (isinstance(value, Real) and not isinstance(value, bool))


def number_text(value: float) -> str:
    """Short, and read back as the very same number."""
    return short if float(short := f"{value:g}") == value else repr(value)


def number_in(text: str) -> float:
    """Raises ValueError, with a remedy."""
    with suppress(ValueError):
        if math.isfinite(number := float(text)):
            return number
    raise ValueError(f"{text!r:.60} is not a number. Write one such as 0.25, with a point and no unit")


def plain_name(name: object) -> str:
    """As Python would have it, where `from` is `from_`."""
    plain = str(name).strip().lower().replace("-", "_").replace(" ", "_")
    return "from_" if plain == "from" else plain


def name_of(code: Any) -> str:
    """Of a function or class. NewFloor is new_floor."""
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", code.__name__).lower().lstrip("_")


def suggest(name: str, known: list[str]) -> str:
    """A remedy for a name that is not among the `known` ones."""
    close = difflib.get_close_matches(name[:60], known, n=1)
    return f"Did you mean {close[0]!r}?" if close else f"Choose from: {', '.join(known)}."


def pair(separators: str, what: str) -> BeforeValidator:
    """Takes two numbers as text too, as the command line gives them."""

    def read(value: Any) -> Any:
        parts = (
            re.split(rf"\s*[{separators}]\s*|\s+", value.lower().strip("()[] ")) if isinstance(value, str) else value
        )
        if isinstance(parts, list | tuple) and len(parts) != 2:
            raise ValueError(f"{value!r:.60} is not {what}")
        return parts

    return BeforeValidator(read)
