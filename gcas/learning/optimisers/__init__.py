"""Derivative-free minimisers of any function in a box, behind one interface."""

from gcas.learning.optimisers.crested_porcupine import CrestedPorcupine
from gcas.learning.optimisers.interface import Objective, Optimiser, Optimum
from gcas.learning.optimisers.random_search import RandomSearch
from gcas.learning.optimisers.sparrow_search import SparrowSearch

__all__ = ["CrestedPorcupine", "Objective", "Optimiser", "Optimum", "RandomSearch", "SparrowSearch"]
