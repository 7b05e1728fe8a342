import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from sim.maps.distances import distances_to


@given(st.integers(0, 1000), st.integers(1, 90), st.floats(0, 50))
def test_near_distances_are_exact_and_far_ones_are_far(seed, height, most):
    things = np.random.default_rng(seed).random((height, 70)) < 0.002
    things[0, 0] = True
    ours, true = distances_to(things, most), ndimage.distance_transform_edt(~things)
    assert np.array_equal(ours[true <= most], true[true <= most])
    assert (ours[true > most] > most).all()
