"""Field types for settings, and pydantic's errors as messages that name the key, the value and the fix."""

import re
from collections.abc import Callable, Collection, Mapping
from typing import Annotated, Any, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, PlainValidator, ValidationError, model_validator

from driftline.config.suggestions import suggest_choice
from driftline.errors import SettingsError

JINJA_EXPRESSION = re.compile(r"\{\{\s*[A-Za-z_][\w.]*\s*(\(|\||\}\})|\{%-?\s*(if|for|set)\s")


def require(is_valid: Callable[[Any], object], requirement: str) -> PlainValidator:
    """Return a validator that keeps a value unchanged, or reports that it must be `requirement`."""

    def validate(value: Any) -> Any:
        if not is_valid(value):
            raise ValueError(f"must be {requirement}")
        return value

    return PlainValidator(validate)


def require_choice(get_choices: Callable[[], Collection[str]]) -> PlainValidator:
    """Return a validator that accepts only the given strings."""

    def validate(value: Any) -> Any:
        if not isinstance(value, str) or value not in get_choices():
            raise ValueError("is unknown", suggest_choice(value, get_choices()))
        return value

    return PlainValidator(validate)


def parse_names(value: object) -> list[str]:
    """Return one name or a list of names as a list of strings, or raise ValueError."""
    names = [value] if isinstance(value, str) else value
    if not isinstance(names, list | tuple) or any(isinstance(name, Mapping | list) for name in names):
        raise ValueError("must be a list of names")
    return [str(name) for name in names]


def is_fraction(value: object) -> bool:
    """Return whether `value` is a number from 0 to 1."""
    return isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value <= 1


def _reject_jinja(value: object) -> object:
    if isinstance(value, str) and JINJA_EXPRESSION.search(value):
        raise ValueError(
            "contains Jinja, which dbt does not render inside `drift_monitors`",
            "Apply the condition in a model, and name that model with ref().",
        )
    return value


Text = Annotated[str, require(lambda value: isinstance(value, str) and value.strip(), "a non-empty string")]
Condition = Annotated[Text, BeforeValidator(_reject_jinja)]
Fraction = Annotated[float, require(is_fraction, "a number from 0 to 1")]
Names = Annotated[list[str], PlainValidator(parse_names)]


class Options(BaseModel):
    """A map of settings. An unknown key is an error, and a null value means the default."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _remove_nulls(cls, options: object) -> object:
        if not isinstance(options, Mapping):
            raise ValueError("must be a map")
        return {
            str(key): value
            for key, value in options.items()
            if value is not None or key not in cls.model_fields
        }


def validate_options[T: Options](model: type[T], options: object) -> T:
    """Return the validated options, or raise one SettingsError that lists every problem."""
    try:
        return model.model_validate(options)
    except ValidationError as error:
        raise combine_problems([_describe_error(model, detail) for detail in error.errors()]) from None


def combine_problems(problems: list[str]) -> SettingsError:
    """Return one error for all of a monitor's problems."""
    if len(problems) == 1:
        return SettingsError(problems[0])
    return SettingsError(f"{len(problems)} problems:" + "".join(f"\n  - {problem}" for problem in problems))


def _describe_error(model: type[Options], detail: Mapping[str, Any]) -> str:
    location = detail["loc"]
    key = ".".join(map(str, location)) or "settings"
    if detail["type"] == "missing":
        return f"{key} is not set. It is required."
    if detail["type"] == "extra_forbidden":
        owner = _find_options_type(model.model_fields[location[0]].annotation) if location[1:] else model
        return f"{key} is not a known key. {suggest_choice(location[-1], (owner or model).model_fields)}"
    problem, *fix = detail["ctx"]["error"].args if detail["type"] == "value_error" else [detail["msg"]]
    return " ".join([f"{key} {problem}; got {detail['input']!r}.", *fix])


def _find_options_type(annotation: Any) -> type[Options] | None:
    if isinstance(annotation, type) and issubclass(annotation, Options):
        return annotation
    return next(filter(None, map(_find_options_type, get_args(annotation))), None)
