from halotrace.creek.groups import separate_groups
from tests.support.creek import NESTED


def test_two_deep_dips_are_two_groups():
    assert sorted(separate_groups(NESTED)) == [0, 1]
