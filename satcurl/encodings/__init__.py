"""The built-in encodings, one per file.

In a checkout they live in the top-level `encodings/`, which must have no `__init__.py`: it would
hide the standard library's package of that name. A wheel ships them in this folder.
"""

import os.path

_in_checkout = os.path.normpath(f"{__path__[0]}/../../encodings")
if os.path.isfile(f"{_in_checkout}/direct.py"):  # noqa: PTH113
    __path__.append(_in_checkout)
