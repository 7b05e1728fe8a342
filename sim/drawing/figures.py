"""Saves matplotlib's figures."""

import io
import warnings
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from robot.file_kinds import MAKER, Kind
from robot.files import StrPath
from robot.outputs import save


def save_figure(file: StrPath, figure: Figure) -> None:
    """In the format of its suffix. Raises StorageError."""
    form = Path(file).suffix[1:].lower()
    mark: dict[str, Any] = {"pil_kwargs": {"comment": MAKER}} if "jp" in form else {"metadata": {"Creator": MAKER}}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")  # a name may be in any script
        figure.savefig(picture := io.BytesIO(), format=form, **mark)
    save(file, Kind.PICTURE, picture.getvalue())
