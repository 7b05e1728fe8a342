import errno

import pytest

from robot.errors import InputError, StorageError
from robot.files import read_yaml, replace_text, replacing

ALIAS_BOMB = "a: &a0 [1, 1]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}, *a{n - 1}]\n" for n in range(1, 30))


def test_a_failed_write_leaves_the_earlier_file(tmp_path):
    replace_text(tmp_path / "a.txt", "earlier")
    with pytest.raises(StorageError, match=r"a\.txt.*No space"), replacing(tmp_path / "a.txt") as scratch:
        scratch.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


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
