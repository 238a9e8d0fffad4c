import pytest

from tests.learning.school import School


@pytest.fixture
def school():
    school = School()
    yield school
    school.db.close()
