"""The data files beside this module."""

from importlib.resources import files

DATA = files(__package__).joinpath("data")


def read_data(name: str) -> str:
    return DATA.joinpath(name).read_text(encoding="utf-8")
