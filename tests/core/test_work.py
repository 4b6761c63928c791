import itertools
import time

import pytest

from mammoview.core.catalog import Parameter
from mammoview.core.errors import Cancelled, InputError
from mammoview.core.labels import in_reading_order
from mammoview.core.parallel import map_in_order
from mammoview.core.progress import Progress


def test_parts_nest_and_share_cancellation():
    reports = []
    whole = Progress(on_report=lambda *report: reports.append(report))
    part = whole.part(0.5, 1).part(0, 0.5)
    part.report(0.5, "half")
    part.silent().report(1)
    assert reports == [(0.625, "half")]
    whole.cancel()
    with pytest.raises(Cancelled):
        part.silent().check()


@pytest.mark.parametrize("jobs", [1, 3])
def test_map_keeps_order_and_reads_little_ahead(jobs):
    def square(number):
        time.sleep(0.002 * (number % 3))
        return number**2

    numbers = itertools.count()
    results = map_in_order(square, numbers, jobs)
    assert list(itertools.islice(results, 10)) == [number**2 for number in range(10)]
    results.close()
    assert next(numbers) <= 10 + 2 * jobs


@pytest.mark.parametrize("text", ["0", "11", "2.5", "nan", "many"])
def test_a_parameter_names_its_range(text):
    neighbours = Parameter("k", "k", "", 3, 1, 10)
    assert neighbours.parse(" 7 ") == 7
    with pytest.raises(InputError, match="k must be a whole number from 1 to 10"):
        neighbours.parse(text)


def test_classes_come_in_reading_order():
    expected = ["II normal", "II malignant", "IV benign", "F benign", "D normal", "cyst"]
    assert in_reading_order(sorted(expected * 2)) == expected
