"""Saves views as PNG or GIF, with no display."""

import io
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
import pygame
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from robot.file_kinds import MAKER, Kind
from robot.files import StrPath
from robot.outputs import check_outputs, check_suffix, save
from sim.drawing.canvas import Canvas

PNG_SIZE_PX = 1280, 800
GIF_SIZE_PX = 880, 560
FRAME_MS = 100
LAST_FRAME_MS = 2500
COLOURS = 255  # one more stands for "as in the frame before"

Frame = Callable[[Canvas], object]


def check_picture_file(file: StrPath, inputs: Iterable[object] = ()) -> None:
    """Raise InputError or StorageError now, if a picture could not be saved there later."""
    check_suffix(file, Kind.PICTURE, (".png", ".gif"))
    check_outputs([(file, Kind.PICTURE)], inputs)


def save_frames(
    file: StrPath, frames: Sequence[Frame], size_px: tuple[int, int] | None = None, scale: float | None = None
) -> None:
    """A GIF holds all the frames, and a PNG the last."""
    animated = Path(file).suffix.lower() == ".gif"
    canvas = Canvas(size_px or (GIF_SIZE_PX if animated else PNG_SIZE_PX), interactive=False, scale=scale)

    def picture(frame: Frame) -> Image.Image:
        frame(canvas)
        return Image.frombytes(
            "RGB", canvas.surface.get_size(), pygame.image.tobytes(canvas.surface, "RGBX"), "raw", "RGBX"
        )

    content = io.BytesIO()
    if animated:
        _save_gif(content, frames, picture)
    else:
        (mark := PngInfo()).add_text("Software", MAKER)
        picture(frames[-1]).save(content, "PNG", pnginfo=mark)
    save(file, Kind.PICTURE, content.getvalue())


def _save_gif(file: io.BytesIO, frames: Sequence[Frame], picture: Callable[[Frame], Image.Image]) -> None:
    """All frames share one palette, so that nothing flickers, and each holds only what has changed."""
    samples = Image.fromarray(np.vstack([np.asarray(picture(frames[len(frames) * part // 5])) for part in (0, 2, 4)]))
    colours = samples.quantize(COLOURS, Image.Quantize.FASTOCTREE)
    images, before = [], None
    for frame in frames:
        indices = np.asarray(picture(frame).quantize(palette=colours, dither=Image.Dither.NONE))
        images.append(Image.fromarray(indices if before is None else np.where(indices == before, COLOURS, indices)))
        images[-1].putpalette([*(colours.getpalette() or [])[: 3 * COLOURS], *[0] * 768][:768])
        before = indices
    durations_ms = [FRAME_MS] * (len(images) - 1) + [LAST_FRAME_MS]
    images[0].save(
        file,
        "GIF",
        save_all=True,
        append_images=images[1:],
        duration=durations_ms if len(images) > 1 else LAST_FRAME_MS,
        loop=0,
        transparency=COLOURS,
        disposal=1,
        optimize=False,
        comment=MAKER,
    )
