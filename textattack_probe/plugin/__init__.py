"""Joins the plugin to TextAttack, which has no plugin mechanism of its own."""

from textattack_probe.plugin.hook import prepare, register

__all__ = ["prepare", "register"]
