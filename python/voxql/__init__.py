"""Runs ImgQL specifications on 2D and 3D images, on an OpenCL device.

result = voxql.Session().run('let m = intensity(scan) >. 49  print "n" volume(m)', images={"scan": array}, want=["m"])
result.prints["n"], result.images["m"]
"""

from . import _core
from ._arrays import Image, Mask
from ._check import Outline, check
from ._devices import Device, devices
from ._errors import Cancelled, Error, VoxqlWarning
from ._result import Result
from ._session import ImageHandle, Session

__all__ = [
    "Cancelled",
    "Device",
    "Error",
    "Image",
    "ImageHandle",
    "Mask",
    "Outline",
    "Result",
    "Session",
    "VoxqlWarning",
    "check",
    "devices",
]
__version__: str = _core.version()

# Tracebacks and pickles should name the public place.
for _name in __all__:
    globals()[_name].__module__ = __name__
