"""One flat, drawn in the ways that people draw, save and photograph plans."""

import io
from itertools import pairwise

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageOps

PIXEL_M = 0.02
ROOMS = [(100, 80, 330, 380), (330, 80, 520, 230), (330, 230, 440, 380)]  # the last is 6 m2, and the flat is an L
PASTELS = [(255, 204, 204), (190, 220, 255), (200, 235, 190)]
BRIGHTS = [(25, 160, 160), (120, 190, 55), (247, 200, 65)]


def drawn(page="white", floors=("white",) * 3, ink="black", front_door_px=0, wall_px=6, mode="RGB"):
    image = Image.new(mode, (640, 480), page)
    draw = ImageDraw.Draw(image)
    for room, colour in zip(ROOMS, floors, strict=True):
        draw.rectangle(room, colour)
    outline = [
        (100, 200 + front_door_px),
        (100, 380),
        (440, 380),
        (440, 230),
        (520, 230),
        (520, 80),
        (100, 80),
        (100, 200),
    ]
    for line in (
        outline,
        [(330, 80), (330, 140)],
        [(330, 185), (330, 300)],
        [(330, 345), (330, 380)],
        [(330, 230), (440, 230)],
    ):
        for (x0, y0), (x1, y1) in pairwise(line):
            half = wall_px // 2
            draw.rectangle(
                (min(x0, x1) - half, min(y0, y1) - half, max(x0, x1) + half - 1, max(y0, y1) + half - 1), ink
            )
    draw.rectangle((180, 200, 240, 240), ink)  # a table
    return image


def over(image, shape, *box, **paint):
    image = image.copy()
    getattr(ImageDraw.Draw(image), shape)(box, **paint)
    return image


def framed(image, inset_px=12, width_px=2, colour="black"):
    return over(
        image,
        "rectangle",
        inset_px,
        inset_px,
        image.width - 1 - inset_px,
        image.height - 1 - inset_px,
        outline=colour,
        width=width_px,
    )


def jpeg(image, quality=75):
    image.save(content := io.BytesIO(), "JPEG", quality=quality)
    return Image.open(content).convert("RGB")


def screenshot(image, background=(240, 240, 240), bar=(50, 54, 57)):
    screen = Image.new("RGB", (image.width + 260, image.height + 130), background)
    screen.paste(image, (220, 90))
    screen = over(screen, "rectangle", 0, 0, screen.width, 50, fill=bar)
    return over(screen, "rectangle", 10, 70, 190, screen.height - 10, fill="white", outline="grey")


def photo(image, table=None, tilt_deg=3, dimmest=0.6, noise=5):
    image = ImageOps.expand(image, 50, table) if table else image
    image = image.rotate(tilt_deg, Image.Resampling.BICUBIC, fillcolor=table or "white").filter(
        ImageFilter.BoxBlur(0.5)
    )
    rows, columns = np.mgrid[0 : 1 : image.height * 1j, 0 : 1 : image.width * 1j]
    light = (0.95 - (0.95 - dimmest) * (0.7 * columns**2 + 0.3 * rows))[..., None] * (1, 0.97, 0.9)
    grain = np.random.default_rng(0).normal(0, noise, light.shape)
    return jpeg(Image.fromarray((np.asarray(image) * light + grain).clip(0, 255).astype(np.uint8)), 85)


CLEAR = (0, 0, 0, 0)
READ_RIGHTLY = {
    "plain": drawn,
    "grey border": lambda: ImageOps.expand(drawn(), 1, "grey"),
    "pale border": lambda: ImageOps.expand(drawn(), 1, (220, 220, 220)),
    "black border": lambda: ImageOps.expand(drawn(), 3, "black"),
    "border on two sides": lambda: ImageOps.expand(drawn(), (1, 1, 0, 0), "black"),
    "dark mat": lambda: ImageOps.expand(drawn(), 60, (30, 30, 30)),
    "frame": lambda: framed(drawn()),
    "frame far in": lambda: framed(drawn(), 30),
    "two frames": lambda: framed(framed(drawn(), 10), 35),
    "frame and title block": lambda: over(framed(drawn()), "rectangle", 460, 400, 627, 467, outline="black", width=2),
    "speck in a corner": lambda: over(drawn(), "rectangle", 0, 0, 40, 12, fill="black"),
    "cropped to the walls": lambda: drawn().crop((97, 77, 523, 383)),
    "cropped on two sides": lambda: drawn().crop((97, 77, 560, 400)),
    "grey 230 outside": lambda: drawn(page=(230,) * 3, front_door_px=45),
    "grey 205 outside": lambda: drawn(page=(205,) * 3, front_door_px=45),
    "grey 245 outside": lambda: drawn(page=(245,) * 3, front_door_px=45),
    "black outside": lambda: drawn(page="black"),
    "lawn outside": lambda: framed(drawn(page=(150, 200, 130))),
    "cream paper": lambda: drawn(page=(250, 240, 215), floors=[(250, 240, 215)] * 3),
    "grey paper": lambda: drawn(page=(210,) * 3, floors=[(210,) * 3] * 3),
    "grey walls": lambda: drawn(ink=(160,) * 3),
    "blue walls": lambda: drawn(ink=(40, 80, 220)),
    "lines on nothing": lambda: drawn(CLEAR, [CLEAR] * 3, mode="RGBA"),
    "white on nothing": lambda: drawn(CLEAR, front_door_px=45, mode="RGBA"),
    "colours on nothing": lambda: drawn(CLEAR, PASTELS, mode="RGBA"),
    "one colour": lambda: drawn(floors=PASTELS[:1] * 3),
    "pastel rooms": lambda: drawn(floors=PASTELS),
    "pastel rooms, smoothed": lambda: drawn(floors=PASTELS).filter(ImageFilter.BoxBlur(0.6)),
    "pastel rooms, JPEG": lambda: jpeg(framed(drawn(floors=PASTELS))),
    "bright rooms on black": lambda: drawn("black", BRIGHTS),
    "one room in colour": lambda: drawn(floors=["white", "white", PASTELS[1]]),
    "one room in white": lambda: drawn(floors=[*PASTELS[:2], "white"]),
    "grey rooms": lambda: drawn(floors=[(215,) * 3] * 3),
    "front door open": lambda: drawn(front_door_px=45),
    "patio door open": lambda: drawn(front_door_px=110),
    "front door open, framed": lambda: framed(drawn(front_door_px=45)),
    "JPEG": lambda: jpeg(drawn(), 85),
    "screenshot": lambda: screenshot(drawn()),
    "screenshot, dark": lambda: screenshot(drawn(), (40, 40, 40)),
    "screenshot, white": lambda: screenshot(drawn(floors=PASTELS), "white", (222, 225, 230)),
    "screenshot, grey page": lambda: screenshot(drawn((235,) * 3, [(235,) * 3] * 3), "white"),
    "photo": lambda: photo(drawn()),
    "photo in shadow": lambda: photo(drawn(), dimmest=0.45, noise=8),
    "photo on a dark table": lambda: photo(drawn(), (70, 50, 40)),
    "photo on a pale table": lambda: photo(framed(drawn()), (200, 180, 150)),
    "photo of pastel rooms": lambda: photo(drawn(floors=PASTELS)),
    "scan": lambda: photo(drawn(), tilt_deg=1, dimmest=0.9, noise=0),
}
