"""Module 4: who flies, and the recovery law."""
