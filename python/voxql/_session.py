"""A device, its kernels and its cached results."""

import ctypes
import os
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn, TypeAlias

import numpy as np

from . import _arguments, _core
from ._arguments import FilePath, Parameters, Spacing, Spec, encoded, names, text_map
from ._arrays import Volume, from_engine, to_engine, without_single_channel
from ._devices import Device, claim_driver
from ._errors import Error, warn_caller
from ._notebook import Backdrop
from ._result import Result
from ._toolkits import to_volume

Progress: TypeAlias = Callable[[int, int], object]

_engines: weakref.WeakSet[_core.Session | _core.ImageHandle] = weakref.WeakSet()


def _abandon_engines() -> None:
    """Freeing one in a forked process would wait for threads that are not there."""
    for engine in _engines:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(engine))


os.register_at_fork(after_in_child=_abandon_engines)


class ImageHandle:
    """An image that `Session.upload` put on the device. It is for that session only, and never changes."""

    def __init__(self, resident: _core.ImageHandle, volume: Volume) -> None:
        _engines.add(resident)
        self._resident = resident
        self._volume = volume

    def __repr__(self) -> str:
        return f"<voxql.ImageHandle {'x'.join(map(str, self._volume.shape[::-1]))} {self._volume.voxels.dtype}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a voxql.ImageHandle cannot be pickled or copied; upload the image to each session")


class Session:
    """Owns a device, its kernels and the results cached from earlier runs.

    `device` is "auto", "gpu", "cpu" or an index from `devices()`. `memory_limit` bounds device memory, in bytes or as
    "200M" or "4G". `profile` adds each launch to the report. Calls on one session take turns, and separate sessions
    run side by side. A session still works after an error.
    """

    def __init__(
        self,
        device: str | int = "auto",
        *,
        memory_limit: int | str | None = None,
        cache_results: bool = True,
        profile: bool = False,
    ) -> None:
        claim_driver()
        engine = _core.Session(encoded(str(device)), _arguments.byte_count(memory_limit), cache_results, profile)
        _engines.add(engine)
        self._device = Device(*engine.device())
        self._engine: _core.Session | None = engine
        # The engine has a lock too, but Ctrl-C cannot end a wait for that one.
        self._lock = threading.RLock()
        self._busy = False

    @property
    def device(self) -> Device:
        return self._device

    @property
    def device_bytes(self) -> int:
        """Device memory held now, in use or cached."""
        with self._turn() as engine:
            return engine.device_bytes()

    def run(
        self,
        spec: Spec,
        images: Mapping[str, object] | None = None,
        want: Iterable[str] = (),
        *,
        settings: Parameters | None = None,
        lets: Parameters | None = None,
        spacing: Spacing | None = None,
        save_folder: FilePath = "",
        optimize: bool = True,
        progress: Progress | None = None,
    ) -> Result:
        """Runs ImgQL text, or the file at a `pathlib.Path`. Raises Error.

        `images` binds names to arrays indexed [z, y, x], `Image`s, SimpleITK, nibabel or Pillow images, or handles.
        `want` names the images to return. `settings`, `lets` and `spacing` are as `--set`, `--let` and `--spacing`, so
        a spacing is (x, y, z) or {"x": ..., "y": ..., "z": ...}. Relative saves go under `save_folder`.
        `progress(done, total)` is called between steps, and cancels the run by returning False.
        """
        if not isinstance(images, Mapping | None):
            raise TypeError(f'images must map names to images, as in {{"scan": array}}, not {type(images).__name__}')
        specification, wanted = _arguments.specification(spec), names(want)
        volumes, bound = _bind(images or {})
        options = _core.RunOptions(
            bound,
            [*map(encoded, wanted)],
            text_map(settings),
            text_map(lets),
            _arguments.spacing_steps(spacing),
            _arguments.path_bytes(save_folder),
            optimize,
        )
        go_on = None if progress is None else lambda done, total: _goes_on(progress(done, total))
        with self._turn() as engine:
            prints, made, inputs, warnings, report = engine.run(specification, options, go_on)
        warn_caller(warnings)

        outputs = {name: from_engine(made[name]) for name in wanted}
        given = [volumes[name] for name, _ in inputs if name in volumes]
        if outputs:
            given = [volume for volume in given if volume.extent == next(iter(outputs.values())).extent]
        # A bare array has no place or kind to give back, if another input has.
        model = next((volume for volume in given if volume.rebuild), given[0] if given else None)
        returned = {name: _in_kind(output, model) for name, output in outputs.items()}
        backdrop = Backdrop.choose(inputs, volumes, whole=bool(outputs))
        return Result(prints, returned, warnings, report, outputs, backdrop)

    def run_file(
        self,
        path: FilePath,
        images: Mapping[str, object] | None = None,
        want: Iterable[str] = (),
        *,
        settings: Parameters | None = None,
        lets: Parameters | None = None,
        spacing: Spacing | None = None,
        save_folder: FilePath = "",
        optimize: bool = True,
        progress: Progress | None = None,
    ) -> Result:
        """As `run`, for a file. Imports and loads are also looked for beside it."""
        return self.run(
            Path(path),
            images,
            want,
            settings=settings,
            lets=lets,
            spacing=spacing,
            save_folder=save_folder,
            optimize=optimize,
            progress=progress,
        )

    def upload(self, image: object) -> ImageHandle:
        """Puts an image on the device once. A run on the handle need not check whether the voxels have changed."""
        with _naming("the image"):
            volume = to_volume(image)
            voxels = to_engine(volume)
        with self._turn() as engine:
            return ImageHandle(engine.upload(voxels), volume)

    def clear_cache(self) -> None:
        """Drops the cached results. Handles stay valid."""
        with self._turn() as engine:
            engine.clear_cache()

    def close(self) -> None:
        """Frees the device, as leaving a `with` block or dropping the session does. Results stay valid."""
        with self._lock:
            self._engine = None

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<voxql.Session on {self._device.name}{', closed' if self._engine is None else ''}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a voxql.Session cannot be pickled or copied; make one in each process")

    def _open_engine(self) -> _core.Session:
        claim_driver()
        if self._engine is None:
            raise Error("the session is closed")
        return self._engine

    @contextmanager
    def _turn(self) -> Iterator[_core.Session]:
        claim_driver()
        with self._lock:
            if self._busy:
                raise Error("a progress function or a signal handler cannot use the session that is running")
            try:
                self._busy = True
                yield self._open_engine()
            finally:
                self._busy = False


def _goes_on(answer: object) -> bool:
    return not isinstance(answer, bool | np.bool_) or bool(answer)


@contextmanager
def _naming(subject: str) -> Iterator[None]:
    try:
        yield
    except Error as error:
        raise Error(f"{subject} cannot be used: {error}") from None


def _bind(images: Mapping[str, object]) -> tuple[dict[str, Volume], dict[bytes, _core.Image | _core.ImageHandle]]:
    volumes: dict[str, Volume] = {}
    bound: dict[bytes, _core.Image | _core.ImageHandle] = {}
    for name, image in images.items():
        if isinstance(image, ImageHandle):
            volumes[name], bound[encoded(name)] = image._volume, image._resident
            continue
        with _naming(f'the image "{name}"'):
            volumes[name] = to_volume(image)
            bound[encoded(name)] = to_engine(volumes[name])
    return volumes, bound


def _in_kind(output: Volume, model: Volume | None) -> object:
    voxels = output.voxels if model is None else output.voxels.reshape(*model.shape, -1)
    return model.rebuild(voxels) if model and model.rebuild else without_single_channel(voxels)
