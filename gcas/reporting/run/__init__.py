"""Showing one run. Everything here draws from a recording, so that it needs neither the flight nor its terrain."""
