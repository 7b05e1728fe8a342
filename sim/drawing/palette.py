"""The colours of every view and of the report. They are light, so that they carry on a projector and on paper."""

Colour = tuple[int, int, int]

PAGE = (236, 240, 245)
CARD = (255, 255, 255)
RULE = (214, 220, 229)
INK = (28, 37, 54)
MUTED = (98, 110, 130)
FAINT = (166, 176, 192)

RED = (220, 38, 38)
ORANGE = (234, 120, 12)
GREEN = (22, 150, 80)
BLUE = (37, 99, 235)
VIOLET = (140, 70, 210)
LIT = (255, 205, 70)
# For things that are compared, in turn.
RIVALS = (BLUE, ORANGE, GREEN, VIOLET, RED, (8, 165, 190), (140, 95, 50), (230, 100, 180), INK, (160, 160, 20))

WALL = (58, 68, 88)
OUT_OF_REACH = (203, 209, 219)
CLIFF = (150, 60, 130)
KEEP_OUT = (252, 232, 236)
HATCHING = (205, 92, 120)
NOT_ASKED = (229, 226, 222)
UNKNOWN = (226, 230, 237)
LEAST_DIRT = (240, 223, 190)
MOST_DIRT = (160, 112, 58)
SWEPT = (250, 254, 252)
MISSED = (250, 170, 90)
MISSED_LABEL = (150, 66, 0)


def paler(colour: Colour, strength: float) -> Colour:
    """A mix with white that keeps this share of the colour."""
    red, green, blue = (round(255 - (255 - part) * strength) for part in colour)
    return red, green, blue
