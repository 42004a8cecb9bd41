"""Which settings a stage is given."""

from vistax.features.options import FeatureSettings
from vistax.slices import keys_of
from vistax.taxonomy.methods import METHODS


def test_a_tree_method_is_given_the_settings_that_it_reads():
    assert METHODS["given"].settings == ("given_tree",)
    assert METHODS["spectral"].settings == ("branches",)
    assert METHODS["upgma"].settings == ("distance", "distance_power")


def test_a_key_that_is_no_setting_is_left_out():
    assert "pixel_scale" in FeatureSettings.__annotations__.keys() - keys_of(FeatureSettings)
