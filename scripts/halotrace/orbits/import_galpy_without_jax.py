"""Import this first in a script that uses galpy, which then starts two seconds sooner.

galpy loads JAX if it finds it, for potentials that no job uses. The Python API leaves it be.
"""

import sys
from importlib import import_module
from typing import Any

if "jax" not in sys.modules:
    # Python takes a module that is listed as None to be absent.
    _modules: dict[str, Any] = sys.modules
    _modules["jax"] = None
    try:
        import_module("galpy.util.conversion")
    finally:
        del _modules["jax"]
