"""From a design, through the readers' files, to results."""

import shutil
from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest
from PIL import Image

from mammoview.core.errors import InputError
from mammoview.core.progress import Progress
from mammoview.features.deep.mammography.seen import training_record
from mammoview.imaging.geometry import Box
from mammoview.reviews.document import BreastCall, Finding, Reading, Review, Roi
from mammoview.reviews.editing import relabel_image
from mammoview.reviews.marks import MachineMark, SearchRecord
from mammoview.reviews.review_file import load_review, save_review
from mammoview.reviews.shapes import Shape
from mammoview.studies.analysis import analyse
from mammoview.studies.design import StudyPlan, design_study, load_design
from mammoview.studies.gathering import gather
from mammoview.studies.handouts import SECOND_SITTING, hand_out, reader_review
from mammoview.studies.model_reader import with_searches
from mammoview.studies.scoring import model_opinion
from mammoview.studies.sittings import begin_second_sitting, finish_sitting, second_sitting_from
from mammoview.studies.truth import read_material
from tests.support.review_documents import FOUR_VIEWS, exam_of, film, listed, write_exam

LESION, FAT = Box(40, 100, 20, 20), Box(40, 200, 20, 20)


@pytest.fixture(scope="module")
def material(tmp_path_factory):
    """Eight women, of whom the first four have a cancer on the left. The first has a prior."""
    folder, rows = tmp_path_factory.mktemp("material"), ["image,x,y,width,height,assessment"]
    for number in range(8):
        ill = number < 4
        right, left = write_exam(folder / ("cancer" if ill else "well"), f"Woman{number}", titles=["R MLO", "L MLO"])
        rows += [f"{right},40,100,20,20,normal", f"{left},40,100,20,20,{'malignant' if ill else 'benign'}"]
    write_exam(folder / "well", "Woman0", "20220301", ["L MLO"])
    (folder / "truth.csv").write_text("\n".join(rows))
    return read_material(folder / "truth.csv", listed([folder / "cancer", folder / "well"])[0], Progress())


def call(exam, *marks, category="1"):
    """With (box, category) marks on the left."""
    left = next(image.key for image in exam.images if image.side == "L")
    findings = (Finding(n, (Roi(left, Shape.filling(box)),), own) for n, (box, own) in enumerate(marks, 1))
    return Reading(tuple(findings), {"R": BreastCall(category="1"), "L": BreastCall(category=category)})


def read_all(path, first, final=None):
    """`first` and `final` take an exam and its woman's number, and give the reading."""
    review, design = load_review(path), load_design(path.parent.with_name("s.mvstudy"))
    for key in (*review.study.cases, *review.study.later_cases):
        exam, woman = review.exams[key], int(design.exams[key.removesuffix(SECOND_SITTING)].patient[-1])
        calls = {"blind_reading": final and first(exam, woman), "reading": (final or first)(exam, woman)}
        review = review.with_exams(replace(exam, read=True, seconds=20 + woman, blind_seconds=10, **calls))
    save_review(review, path)


def start(material, folder, *readers, **plan):
    folder.mkdir(exist_ok=True)
    return hand_out(design_study(material, StudyPlan(readers, **plan)), folder / "s.mvstudy", Progress())


def test_a_readers_folder_holds_no_truth_and_can_be_moved(material, tmp_path):
    (path,) = start(material, tmp_path, "Ann")
    assert not [word for word in ("malignant", "benign", "cancer", "well", "Woman") if word in path.read_text()]
    review = load_review(shutil.move(path.parent, tmp_path / "away") / path.name)
    assert all(image.path.exists() for exam in review.exams.values() for image in exam.images)
    priors = [prior for key in review.study.cases for prior in review.priors_of(review.exams[key])]
    assert (len(review.study.cases), [prior.date for prior in priors]) == (8, ["2022-03-01"])
    assert review.freezes(priors[0])
    with pytest.raises(InputError, match="never replaced"):
        start(material, tmp_path, "Ann")


def test_a_seed_repeats_the_orders_and_each_reader_has_another(material, tmp_path):
    def orders(seed):
        design = design_study(material, StudyPlan(("A", "B"), cases=5, practice=2, seed=seed))
        return [reader_review(design, number, tmp_path).study.cases for number in (0, 1)]

    first, second = orders(1)
    assert [first, second] == orders(1) != orders(2)
    assert first != second
    assert (len(set(first)), first[:2], set(first)) == (7, second[:2], set(second))


def test_a_crossed_study_reads_each_case_in_both_arms_with_a_washout_between(material, tmp_path):
    design = design_study(material, StudyPlan(("A", "B"), "crossed", washout_days=14))
    studies = [reader_review(design, number, tmp_path).study for number in (0, 1)]
    assert [study.aid(study.cases[0]) for study in studies] == ["never", "from the start"]
    for study in studies:
        assert all(
            {study.aid(key), study.aid(key + SECOND_SITTING)} == {"never", "from the start"} for key in study.cases
        )
        save_review(Review(study=finish_sitting(study, date(2024, 1, 1))), tmp_path / "resting.mvreview")
        resting = load_review(tmp_path / "resting.mvreview").study
        assert (resting.cases, second_sitting_from(resting)) == ((), date(2024, 1, 15))
        second = begin_second_sitting(resting)
        assert all(map(second.hides_exam, study.cases))
        frozen = [key for key in (*study.cases, *second.cases) if Review(study=second).freezes(exam_of(key))]
        assert frozen == list(study.cases)


@pytest.mark.parametrize(
    ("marks", "category", "found", "false_marks"),
    [
        ([(LESION, "5")], "1", 1, 0),
        ([(LESION.scaled(1.05, 1.05), "")], "4A", 1, 0),
        ([(FAT, "5")], "1", 0, 0.5),
        ([(FAT, "5"), (LESION, "2")], "1", 0, 0.5),
        ([(FAT, "5"), (LESION, "4A")], "1", 1, 0.5),
        ([(Box(0, 0, 200, 500), "5")], "1", 0, 0.5),
        ([], "5", 0, 0.5),
    ],
)
def test_a_mark_counts_only_on_its_lesion(cli, material, tmp_path, marks, category, found, false_marks):
    (path,) = start(material, tmp_path, "Ann", arms="unaided")
    read_all(path, lambda exam, woman: call(exam, *marks, category=category) if woman < 4 else call(exam))
    levels = cli("study", path, "--json").json["levels"]
    assert [level["arms"][0]["sensitivity"]["value"] for level in levels.values()] == [found] * 3
    assert levels["lesion"]["arms"][0]["false_marks"]["value"] == false_marks
    assert levels["woman"]["arms"][0]["recall_rate"]["value"] == 0.5
    assert cli("study", path, "--ignore-place", "--json").json["arms"][0]["sensitivity"]["value"] == 1


def test_first_and_final_calls_are_the_arms_and_the_model_is_one_more_reader(cli, material, tmp_path):
    design = design_study(material, StudyPlan(("Ann", "Bo")))
    exams = dict(design.exams)
    for key, truth in design.truths.items():
        marks = (MachineMark("mass", LESION, 0.9),) * len(truth.lesions)
        searches = {image.key: SearchRecord("M", marks * (image.side == "L")) for image in exams[key].images}
        exams[key] = replace(exams[key], searches=searches)
    for path in hand_out(replace(design, model="M", exams=exams), tmp_path / "s.mvstudy", Progress()):
        read_all(
            path,
            lambda exam, woman: call(exam, *[(LESION, "5")] * (woman < 2)),
            lambda exam, woman: call(exam, *[(LESION, "5")] * (woman in (0, 1, 2, 7))),
        )
    outputs = "--csv", tmp_path / "r.csv", "--report", tmp_path / "r.html"
    result = cli("study", tmp_path / "s.mvstudy", "--json", *outputs).json
    figures = [(arm["arm"], arm["sensitivity"]["value"], arm["seconds"]["value"]) for arm in result["arms"]]
    assert figures == [("aided", 0.75, 23.5), ("unaided", 0.5, 10)]
    changes = {(result["cases"][one["case"][:-1]][:6], one["better"]) for one in result["changes"]}
    assert changes == {("Woman2", True), ("Woman7", False)}
    assert (result["model"]["auc"], result["model_differences"][1]["difference"]) == (1, 0.25)
    assert cli("study", tmp_path / "r.csv", "--json").json["differences"] == result["differences"]
    report = (tmp_path / "r.html").read_text()
    assert (report.count("<figure>"), "FROC" in report, "Woman" in report) == (3, True, False)

    froc = analyse(gather([tmp_path / "s.mvstudy"])).levels["lesion"].readers["aided"]["Ann"].curve
    assert [list(axis) for axis in froc] == [[0, 1 / 8], [0, 3 / 4]]


def test_files_that_are_unfinished_absent_doubled_or_of_another_study(cli, material, tmp_path):
    ann, bo, _ = start(material, tmp_path / "one", "Ann", "Bo", "Cy", arms="crossed")
    (stranger,) = start(material, tmp_path / "two", "Di")
    assert "Ann has not finished: 0 of 16" in cli("study", ann).err
    read_all(ann, lambda exam, woman: call(exam, (LESION, "5")))
    notes = " ".join(cli("study", ann, bo, "--json").json["notes"])
    assert all(note in notes for note in ("No file was given for Cy", "Bo has not finished", "one reader only"))
    review = load_review(ann)
    exam = review.exams[review.study.cases[0]]
    save_review(review.with_exams(relabel_image(exam, exam.images[0].key, "", "MLO")), ann)
    assert "changed the images or sides of 1 case" in cli("study", ann).out
    assert "different studies" in cli("study", ann, stranger).err
    assert "different studies" in cli("study", ann, tmp_path / "two" / "s.mvstudy").err
    assert "both Ann's" in cli("study", ann, copy := shutil.copy(ann, tmp_path / "copy.mvreview")).err
    assert "holds no truth" in cli("study", copy).err


def test_a_study_of_format_1_is_scored_against_its_own_pathology(cli):
    result = cli("study", Path(__file__).parent.parent / "fixtures" / "study-1.mvreview", "--json").json
    assert [(arm["arm"], arm["auc"]) for arm in result["arms"]] == [("aided", 1), ("unaided", 0.75)]


def test_a_manifests_views_of_one_woman_are_one_case(tmp_path):
    rows = ["image,patient,x,y,width,height,assessment"]
    for number, name in enumerate(("A_L_CC", "A_R_CC", "B_L_CC", "B_later_L_CC")):
        Image.fromarray(film(FOUR_VIEWS[number]).pixels).save(tmp_path / f"{name}.png")
        rows.append(f"{name}.png,{name[0]},40,100,20,20,{'normal' if number else 'malignant'}")
    (tmp_path / "m.csv").write_text("\n".join(rows))
    truths = read_material(tmp_path / "m.csv", Review(), Progress()).truths.values()
    expected = [("A", {"L": True, "R": False}), ("B", {"L": False}), ("B", {"L": False})]
    assert [(truth.woman, truth.cancer) for truth in truths] == expected


def test_mias_gives_pairs_and_boxes_and_the_model_reads_only_new_patients(real_data, tmp_path):
    for name in ("Info.txt", "mdb027.pgm", "mdb028.pgm"):
        shutil.copy(real_data / "mias" / name, tmp_path)
    material = read_material(tmp_path, Review(), Progress())
    ((key, truth),) = material.truths.items()
    assert truth.cancer == {"R": False, "L": True}
    assert truth.lesions[0].rois[0].shape.box.centre == (338, 1024 - 314)

    design = with_searches(design_study(material, StudyPlan(("Ann",), "crossed")), Progress())
    marks = model_opinion(design.exams[key]).marks
    assert truth.lesions[0].is_hit(
        [roi for mark in marks if mark.call.recalled for roi in mark.rois], design.exams[key]
    )
    review = reader_review(design, 0, tmp_path)
    assert {review.study.aid(key): bool(exam.searches) for key, exam in review.exams.items()} == {
        "never": False,
        "from the start": True,
    }
    trained = replace(design, truths={key: replace(truth, woman=max(training_record().patients))})
    assert (design.model_cases, with_searches(trained, Progress()).model_cases) == ([key], [])
