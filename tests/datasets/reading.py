from textattack_probe.datasets.load import read_data
from textattack_probe.options import CheckOptions, DataOptions


def read_rows(data, unlabelled=False, **options):
    """With `unlabelled` True or None, the data is read as a check reads it."""
    if unlabelled is False:
        return read_data(data, DataOptions(**options))
    return read_data(data, CheckOptions(None, unlabelled=bool(unlabelled), **options))
