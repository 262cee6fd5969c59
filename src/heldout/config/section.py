"""What every section of the config has in common."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from heldout.errors import suggest


def _as_text(value: Any) -> Any:
    return str(value) if isinstance(value, bool | int | float) else value


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


# A column or label as typed: YAML would make `21` a number and `True` a boolean.
Name = Annotated[str, BeforeValidator(_as_text)]
Names = Annotated[list[Name], BeforeValidator(_as_list)]


def as_mapping(given: Any) -> Any:
    """A name with nothing after it stands for its default options."""
    if isinstance(given, BaseModel):
        return given
    items = given if isinstance(given, list | tuple) else [given]
    entries = [{item: None} if isinstance(item, str) else item for item in items]
    if not all(isinstance(entry, dict) for entry in entries):
        raise ValueError("not a list of names.\nWrite it as `[name, other: {option: value}]`.")
    return {
        name: {} if options is None or options is True else options
        for entry in entries
        for name, options in entry.items()
        if options is not False
    }


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _blank_means_default(cls, given: Any) -> Any:
        if given is None:
            return {}
        if isinstance(given, dict):
            return {k: v for k, v in given.items() if v is not None or k not in cls.model_fields}
        return given

    @model_validator(mode="wrap")
    @classmethod
    def _name_the_nearest_key(cls, given: Any, validate: Any) -> Any:
        try:
            return validate(given)
        except ValidationError as failure:
            errors: list[Any] = failure.errors()
            for error in errors:
                if error["type"] == "extra_forbidden" and len(error["loc"]) == 1:
                    remedy = suggest(str(error["loc"][0]), cls.model_fields)
                    error.update(type="value_error", ctx={"error": f"unknown key.\n{remedy}"})
            raise ValidationError.from_exception_data(failure.title, errors) from None
