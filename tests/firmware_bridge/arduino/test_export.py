import re
from pathlib import Path

import pytest

from firmware_bridge.arduino.export import write_firmware
from robot.errors import InputError, StorageError


def test_the_command_writes_a_sketch_that_needs_nothing_installed(cli):
    sketch = Path(cli("firmware", "new folder", "--json").json["sketch"])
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
