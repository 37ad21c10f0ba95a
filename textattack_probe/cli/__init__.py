"""The `textattack-probe` command. It imports the heavy libraries only once a command runs, so `--help` is quick."""

from textattack_probe.cli.app import main

__all__ = ["main"]
