import errno

import pytest

from robot.errors import InputError, StorageError
from robot.files import read_yaml, replacing, write_text

ALIAS_BOMB = "a: &a0 [1, 1]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}, *a{n - 1}]\n" for n in range(1, 30))


def test_a_failed_write_leaves_the_earlier_file(tmp_path):
    write_text(tmp_path / "a.txt", "earlier")
    with pytest.raises(StorageError, match=r"a\.txt.*No space"), replacing(tmp_path / "a.txt") as scratch:
        scratch.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_a_log_is_never_replaced(tmp_path):
    (tmp_path / "run").write_bytes(b"\x89MCAP0\r\n")
    with pytest.raises(StorageError, match="never overwritten"):
        write_text(tmp_path / "run", "text")
    assert (tmp_path / "run").read_bytes() == b"\x89MCAP0\r\n"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (ALIAS_BOMB, "expands"),
        ("a: &a [*a]", "expands"),
        ("a: " + "[" * 5000, "nested"),
        ("seed: 1\nSeed: 2", "line 2: `Seed` is given twice"),
        ("seed: 1\n\trooms: 2", "line 2: not valid YAML"),
        ("a: !!python/object/apply:os.getcwd []", "not valid YAML"),
        ("just words", "name: value"),
        ("# nothing", "not empty"),
    ],
    ids=lambda text: text[:12],
)
def test_bad_yaml_is_refused(tmp_path, text, complaint):
    (tmp_path / "s.yaml").write_text(text)
    with pytest.raises(InputError, match=complaint):
        read_yaml(tmp_path / "s.yaml")
