"""Named things that are imported when first used, so that a registry itself loads quickly."""

import re
from collections.abc import Iterator, Mapping
from pkgutil import resolve_name
from typing import Generic, TypeVar, cast

from heldout.errors import HeldoutError, suggest

T = TypeVar("T")

_is_import_path = re.compile(r"[^\W\d]\w*(\.[^\W\d]\w*)*[.:][^\W\d]\w*").fullmatch


class Registry(Mapping[str, T], Generic[T]):
    """Maps names to objects, each listed by its import path.

    A name that is not listed may itself be an import path, `module.object` or `module:object`,
    so a study's own file or another package can supply an entry. Iteration and `in` cover the
    listed names only.

    Parameters
    ----------
    noun
        What an entry is called in messages.
    entries
        The import path of each built-in entry, by name.
    instance_of
        The import path of the class that every entry must be an instance of, if there is one.
    """

    def __init__(self, noun: str, entries: dict[str, str], instance_of: str | None = None) -> None:
        self.noun, self.entries, self.instance_of = noun, entries, instance_of

    def __iter__(self) -> Iterator[str]:
        return iter(self.entries)

    def __len__(self) -> int:
        return len(self.entries)

    def __contains__(self, name: object) -> bool:
        return name in self.entries

    def __getitem__(self, name: str) -> T:
        if name in self.entries:
            return cast(T, resolve_name(self.entries[name]))
        if not _is_import_path(name):
            raise self._unknown(name)
        try:
            entry = resolve_name(name)
        except Exception as error:
            raise HeldoutError(
                f"The {self.noun} {name!r} cannot be loaded: {type(error).__name__}: {error}",
                "Name it as `module.object`, from an installed package or a file in the study.",
            ) from error
        if self.instance_of and not isinstance(entry, resolve_name(self.instance_of)):
            raise HeldoutError(
                f"{name!r} is not a valid {self.noun}.",
                f"Name an instance of `{self.instance_of.replace(':', '.')}`.",
            )
        return cast(T, entry)

    def validate(self, name: str) -> str:
        """A pydantic validator that refuses a misspelt name and imports nothing."""
        if name not in self.entries and not _is_import_path(name):
            error = self._unknown(name)
            raise ValueError(f"{error.problem[0].lower()}{error.problem[1:]}\n{error.remedy}")
        return name

    def _unknown(self, name: str) -> HeldoutError:
        return HeldoutError(
            f"There is no {self.noun} {name!r}.",
            f"{suggest(name, self.entries)} One of your own is named `module.object`.",
        )
