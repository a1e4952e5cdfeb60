"""The TOML file that names cameras and holds their settings."""

import tomllib
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from cascades.errors import LiveRecogError
from enroll.names import tidy_name
from live_recog.video.opening import camera_device
from live_recog.video.settings import CameraSettings, Scene, pair_of

_MAX_BYTES = 1_000_000
_EXAMPLE = 'Give each camera a table such as [cameras."Front door"], with a source.'

_Pixels = Annotated[int, Field(ge=0, le=100_000)]


class _Camera(BaseModel):
    model_config = ConfigDict(extra="forbid")

    source: str | int
    rotate: int = 0
    aspect: str | None = None
    resolution: str | None = None
    smallest_face: Annotated[int, Field(ge=24, le=10_000)] | None = None
    ignore: tuple[tuple[_Pixels, _Pixels, _Pixels, _Pixels], ...] = ()


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid")

    cameras: Annotated[dict[str, _Camera], Field(min_length=1)]


def read_config(path: Path) -> list[CameraSettings]:
    try:
        with path.open("rb") as file:
            content = file.read(_MAX_BYTES + 1)
        if len(content) > _MAX_BYTES:
            raise LiveRecogError(f"It is larger than 1 MB. {_EXAMPLE}")
        cameras = _File.model_validate(tomllib.loads(content.decode("utf-8-sig"))).cameras
        return [_settings(name, camera, path.parent) for name, camera in cameras.items()]
    except OSError as error:
        problem = f"{error.strerror}. Check the path."
    except ValidationError as error:
        fault = error.errors()[-1]
        keys = f"A camera takes {', '.join(_Camera.model_fields)}."
        remedy = keys if len(fault["loc"]) > 2 else _EXAMPLE
        problem = f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}. {remedy}"
    except (ValueError, RecursionError) as error:
        problem = f"It is not TOML in UTF-8: {error}. Mend that line."
    except LiveRecogError as error:
        problem = str(error)
    raise LiveRecogError(f"Cannot use {path}. {problem}")


def _settings(name: str, camera: _Camera, folder: Path) -> CameraSettings:
    source = str(camera.source)
    if not ("://" in source or source == "browser" or camera_device(source) is not None):
        source = str(folder / Path(source).expanduser())
    return CameraSettings(
        source,
        tidy_name(name),
        camera.rotate,
        pair_of(camera.aspect, "16:9"),
        pair_of(camera.resolution, "1280x720"),
        Scene(camera.smallest_face, camera.ignore),
        is_configured=True,
    )
