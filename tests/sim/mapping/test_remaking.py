from dataclasses import replace

import pytest

from robot.errors import InputError
from robot.maps.zones import zone_mask
from sim.mapping.remaking import with_marks_of
from sim.maps.ros import write_ros_map
from tests.floor_samples import room


@pytest.mark.parametrize(("old", "new"), [(room(3, 3), room(8, 6)), (room(8, 6), room(3, 3))])
def test_a_map_that_only_fits_inside_the_other_may_have_another_frame(tmp_path, old, new):
    write_ros_map(file := tmp_path / "home.yaml", replace(old, keep_out=zone_mask(old, "1,1,2,2")))
    with pytest.raises(InputError, match="does not lie as it does"):
        with_marks_of(new, file)
