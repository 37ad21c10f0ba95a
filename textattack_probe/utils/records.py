"""The base of the records that users get back."""

from typing import Any


class KeyedRecord:
    """A dataclass that can also be read as its JSON is: `record["name"]` is `record.name`."""

    __slots__ = ()

    def __getitem__(self, name: str) -> Any:
        if name not in self:
            raise KeyError(name)
        return getattr(self, name)

    def __contains__(self, name: object) -> bool:
        return name in vars(type(self))["__dataclass_fields__"]
