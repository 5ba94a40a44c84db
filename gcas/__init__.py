"""Automatic ground collision avoidance, in simulation."""

import lazy_loader

__version__ = "0.3.0"

# The exports are listed in __init__.pyi and imported on first use, so `gcas --help` loads neither numba nor JSBSim.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
