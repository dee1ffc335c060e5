"""Is the candidate really more accurate than the incumbent? Finite-sample answers from noisy labels."""

import lazy_loader

__version__ = "0.4.0"

# The names in __init__.pyi load on first use, so that `truegain --help` does not wait for SciPy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
