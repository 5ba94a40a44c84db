"""Module 1: where the aircraft would go if the fly-up began now, and how wrong that may be."""
