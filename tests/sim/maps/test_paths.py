import numpy as np
import pytest

from robot.errors import InputError
from sim.maps.paths import read_path, write_path

ROWS = [[0, -1.5, 2], [0.1, -1.47, 2], [0.2, -1.47, 2.04]]


def read(folder, text):
    (folder / "path.csv").write_bytes(text.encode())
    return read_path(folder / "path.csv")


@pytest.mark.parametrize(
    "text",
    [
        "time_s,x_m,y_m\n0,-1.5,2\n0.1,-1.47,2\n0.2,-1.47,2.04",
        "\ufeffCamera run\r\n\r\nTime_S;X_m;Y_m\r\n0;-1,5;2\r\n;;\r\n0,1;-1,47;2\r\n0,2;-1,47;2,04\r\n",
        'y (m)\tnote\ttime (s)\tx (m)\n2\t"a\tb"\t0\t-1.5\n2\t\t0.1\t-1.47\n2.04\t\t0.2\t-1.47\n',
        ",time_s,x_m,y_m\n,0,-1.5,2\n,0.1,-1.47,2\n,0.2,-1.47,2.04",
        "# time_s x_m y_m\n0  -1.5  2\n# a pause\n0.1  -1.47  2\n0.2  -1.47  2.04\n",
    ],
)
def test_path_files_read_alike(tmp_path, text):
    assert read(tmp_path, text).tolist() == ROWS


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("", "no points"),
        ("0,0,0\n1,nan,0", "line 3: x_m is 'nan'"),
        ("0,0,0\n1,0", "line 3: it has 2 values"),
        ("0,0,0\n0,1,0,02,0,03", "line 3: it has 6 values"),
        ("1,0,0\n\n0,0,0", "line 4: time goes backwards"),
        ("0,0,0\n1,30,0", "line 3: the path jumps 30 m"),
    ],
)
def test_a_bad_row_is_named(tmp_path, rows, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, "time_s,x_m,y_m\n" + rows)


def test_a_file_without_the_header_is_refused(tmp_path):
    with pytest.raises(InputError, match="no header"):
        read(tmp_path, "t,x,y\n0,0,0\n")


def test_sparse_points_are_filled_in_when_read_and_when_written(tmp_path):
    filled = [[time_s, 0.05 * time_s, 0] for time_s in range(5)]
    assert np.allclose(read(tmp_path, "time_s,x_m,y_m\n0,0,0\n4,0.2,0"), filled)
    write_path(tmp_path / "path.csv", [(0, 0, 0), (4, 0.2, 0)])
    assert np.allclose(np.loadtxt(tmp_path / "path.csv", delimiter=",", skiprows=1), filled)
