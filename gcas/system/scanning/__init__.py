"""Module 2: the ground under a corridor."""

from gcas.system.scanning.scanner import Scanner

__all__ = ["Scanner"]
