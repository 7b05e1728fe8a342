"""Writes the firmware out in the two forms that the Arduino IDE takes."""

import io
import zipfile
from dataclasses import dataclass
from pathlib import Path

from robot.errors import InputError
from robot.files import StrPath, replacing, storing

LIBRARY = Path(__file__).with_name("Evosweep")
SKETCHES = ("StepperUno", "StepperPortable")


@dataclass(frozen=True)
class Firmware:
    sketch: str  # the file to open for an Uno, Nano or Mega; the library's sources lie beside it
    portable_sketch: str  # likewise, for any other board
    library: str  # a ZIP file, for sketches of the user's own


def write_firmware(folder: StrPath) -> Firmware:
    """Raises StorageError, or InputError before writing anything if a file that differs would be lost."""
    files = {
        Path(folder, name, source.name): source.read_bytes()
        for name in SKETCHES
        for source in (LIBRARY / "examples" / name / f"{name}.ino", *LIBRARY.glob("src/*"))
    }
    library = Path(folder, f"{LIBRARY.name}.zip")
    files[library] = _zip_library()
    for path, content in files.items():
        with storing(path):
            if path.is_file() and path.read_bytes() != content:
                raise InputError(f"{path}: exists and differs, so your changes would be lost. Choose another folder.")
    for path, content in files.items():
        with replacing(path) as scratch:
            scratch.write_bytes(content)
    sketch, portable_sketch = (str(Path(folder, name, f"{name}.ino")) for name in SKETCHES)
    return Firmware(sketch, portable_sketch, str(library))


def _zip_library() -> bytes:
    """The same bytes every time, since a bare ZipInfo has a fixed date."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for source in sorted(filter(Path.is_file, LIBRARY.rglob("*"))):
            archive.writestr(zipfile.ZipInfo(source.relative_to(LIBRARY.parent).as_posix()), source.read_bytes())
    return buffer.getvalue()
