"""Whether two names mean one type of entity, as `person` and `PER` do."""

import re
from functools import cache

PERSON, LOCATION, ORGANISATION = "person", "location", "organisation"
_SYNONYMS = {
    PERSON: "per pers persons people name personname",
    LOCATION: "loc locations place",
    ORGANISATION: "org organization organizations organisations",
    "miscellaneous": "misc",
    "email": "emailaddress",
    "phone": "phonenumber phonenum telephone telephonenumber tel",
    "date": "datetime",
}
_PARTS = {
    PERSON: "firstname givenname lastname surname",
    LOCATION: "gpe geoloc city country",
    ORGANISATION: "corporation company group",
}
_KEYS = {synonym: key for key, synonyms in _SYNONYMS.items() for synonym in synonyms.split()}
_WHOLES = {part: key for key, parts in _PARTS.items() for part in parts.split()}
_TAG = re.compile(r"([BIESLU])[-_](.+)")


@cache
def type_key(name: str) -> str:
    """Return one spelling for a type and its synonyms."""
    key = re.sub(r"[\W_]+", "", name.casefold())
    return _KEYS.get(key, key)


def broad_type(name: str) -> str:
    """Return `location` for `city`, and any other type's own key."""
    return _WHOLES.get(type_key(name), type_key(name))


def is_same_type(first: str, second: str) -> bool:
    """A `city` is a `location` and the other way round, but it is no `country`."""
    return type_key(first) in (type_key(second), broad_type(second)) or broad_type(first) == type_key(second)


def names_of_type(name: str) -> list[str]:
    """Return the spellings, in small letters and without marks, of all the types that count as this one."""
    known = {type_key(name), *_SYNONYMS, *_KEYS, *_WHOLES}
    return sorted(one for one in known if is_same_type(one, name))


def split_tag(tag: str) -> tuple[str, str]:
    """Return `B` and `PER` for `B-PER`. A tag without a prefix has an empty one."""
    found = _TAG.fullmatch(tag)
    return (found[1], found[2]) if found and type_key(tag) != "email" else ("", tag)
