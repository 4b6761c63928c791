import pytest

from tests.support.workbench import Bench


@pytest.fixture
def bench(context, qtbot):
    return Bench(context, qtbot)
