import shutil

import numpy as np
import pydicom
from PIL import Image

from mammoview.reviews.listing import is_in_place
from tests.support.review_documents import FOUR_VIEWS, listed, write_exam, write_view


def write_png(path, seed):
    Image.fromarray(np.random.default_rng(seed).integers(0, 255, (40, 30), np.uint8)).save(path)
    return path


def images_of(review):
    return [image for exam in review.exams.values() for image in exam.images]


def test_files_are_grouped_by_patient_and_exam_and_bad_ones_reported(tmp_path):
    for patient, date in ("A", "20240301"), ("A", "20220301"), ("B", "20240301"):
        write_exam(tmp_path, patient, date)
    (tmp_path / "empty.dcm").touch()
    review, problems = listed([tmp_path])
    assert sorted((exam.patient, exam.date) for exam in review.exams.values()) == [
        ("A", "2022-03-01"),
        ("A", "2024-03-01"),
        ("B", "2024-03-01"),
    ]
    assert {tuple(image.title for image in exam.images) for exam in review.exams.values()} == {FOUR_VIEWS}
    assert problems == [f"{tmp_path / 'empty.dcm'}: the file is empty."]


def test_listing_again_or_listing_copies_changes_nothing(tmp_path):
    write_exam(tmp_path / "a")
    write_png(tmp_path / "a" / "x.png", 0)
    review, _ = listed([tmp_path / "a"])
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    assert listed([tmp_path], review)[0] is review


def test_moved_images_are_found_by_uid_or_by_content(tmp_path):
    dicom, png = write_view(tmp_path / "a.dcm", "L CC"), write_png(tmp_path / "mdb001.png", 0)
    review, _ = listed([dicom, png])
    recompressed = pydicom.dcmread(dicom)
    recompressed.compress(pydicom.uid.RLELossless, generate_instance_uid=False)
    recompressed.save_as(tmp_path / "b.dcm")
    dicom.unlink()
    png.rename(tmp_path / "renamed.png")
    found, _ = listed([tmp_path], review)
    assert found.exams.keys() == review.exams.keys()
    assert [image.path.name for image in images_of(found)] == ["b.dcm", "renamed.png"]
    assert [image.key for image in images_of(found)] == [image.key for image in images_of(review)]
    assert all(map(is_in_place, images_of(found)))


def test_another_image_under_the_old_name_is_not_taken_for_it(tmp_path):
    review, _ = listed([write_png(tmp_path / "x.png", 0)])
    write_png(tmp_path / "x.png", 1)
    assert [is_in_place(image) for image in images_of(listed([tmp_path], review)[0])] == [False, True]


def test_images_that_wrongly_share_a_uid_stay_apart(tmp_path):
    paths = [write_view(tmp_path / f"{n}.dcm", title, SOPInstanceUID="1.2.3") for n, title in enumerate(FOUR_VIEWS)]
    review, _ = listed(paths)
    moved = [path.rename(path.with_suffix(".dicom")) for path in paths]
    assert [image.path for image in images_of(listed([tmp_path], review)[0])] == moved


def test_real_exams_come_up_whole(real_data):
    review, problems = listed([real_data / "cbis-exams", *(real_data / "mias" / f"mdb02{n}.pgm" for n in (7, 8))])
    views = [sorted(image.title for image in exam.images) for exam in review.exams.values()]
    assert views == [sorted(FOUR_VIEWS), sorted(FOUR_VIEWS), ["L MLO", "R MLO"]]
    assert not problems
