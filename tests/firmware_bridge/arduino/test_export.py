import re
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from firmware_bridge.arduino.export import LIBRARY, write_firmware
from robot.errors import InputError, StorageError


@pytest.mark.parametrize(("key", "board"), [("sketch", "Mega"), ("portable_sketch", "any other board")])
def test_the_command_writes_a_sketch_that_needs_nothing_installed(cli, key, board):
    sketch = Path(cli("firmware", "new folder", "--json").json[key])
    assert any(board in line and str(sketch) in line for line in cli("firmware", "new folder").out.splitlines())
    assert sketch.parent.name == sketch.stem  # or the IDE will not open it
    included = {name for file in sketch.parent.iterdir() for name in re.findall('#include "(.*)"', file.read_text())}
    assert included
    assert included <= {file.name for file in sketch.parent.iterdir()}


def test_writing_again_is_harmless_and_never_loses_an_edit(tmp_path):
    written = write_firmware(tmp_path)
    assert write_firmware(tmp_path) == written
    Path(written.sketch).write_text("my measurements")
    Path(written.library).unlink()
    with pytest.raises(InputError, match=r"StepperUno\.ino"):
        write_firmware(tmp_path)
    assert Path(written.sketch).read_text() == "my measurements"
    assert not Path(written.library).exists()


def test_a_file_is_no_folder(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StorageError):
        write_firmware(tmp_path / "file")


def test_the_library_fills_in_every_field_that_arduino_requires():
    fields = dict(re.findall(r"^(\w+)=(.+)", (LIBRARY / "library.properties").read_text(), re.MULTILINE))
    assert fields.keys() >= {"name", "version", "author", "maintainer", "sentence", "paragraph", "url"}
    assert urlsplit(fields["url"]).hostname
