from hypothesis import given, settings
from hypothesis import strategies as st


def drawn():
    cases = []

    @settings(max_examples=10)
    @given(st.integers())
    def collect(number):
        cases.append(number)

    collect()
    return cases


def test_property_tests_draw_the_same_cases_each_time():
    assert drawn() == drawn()
