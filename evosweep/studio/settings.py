"""The settings of the views."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from evosweep.settings import Minutes, PathText, SceneSettings, Steps


def _read_size(size: Any) -> Any:
    sides = re.split(r"\s*[x,\N{MULTIPLICATION SIGN}]\s*", size.strip().lower()) if isinstance(size, str) else size
    if isinstance(sides, list | tuple) and len(sides) != 2:
        raise ValueError(f"{size!r:.60} is not a size. Give a width and a height, as in 960x600")
    return sides


Size = Annotated[
    tuple[Annotated[int, Field(ge=320, le=3840)], Annotated[int, Field(ge=200, le=2160)]], BeforeValidator(_read_size)
]


class PlayerSettings(SceneSettings):
    save: PathText | None = Field(None, description="A .png or .gif file to write, in place of a window")
    size: Size | None = Field(None, description="Of the window or picture, in pixels")
    frames: int = Field(80, ge=2, le=600, description="Of a GIF, which shows ten a second")

    def scene(self) -> SceneSettings:
        """Only those that were given, and that say where the robot drives."""
        given = self.model_fields_set & set(SceneSettings.model_fields)
        return SceneSettings.model_construct(given, **{name: getattr(self, name) for name in given})


class WatchSettings(PlayerSettings):
    steps: Steps | None = None
    minutes: Minutes | None = None


class ReplaySettings(PlayerSettings):
    truth: PathText | None = Field(None, description="A path file with the true path")
