"""Small collections and tables, laid out as their real counterparts are."""

import csv
import plistlib

import numpy as np
from PIL import Image
from pydicom import Dataset
from pydicom.dataset import FileMetaDataset
from pydicom.uid import ExplicitVRLittleEndian, SecondaryCaptureImageStorage

from mammoview.imaging.phantom import phantom_film


def write_rows(path, rows, **dialect):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream, **dialect).writerows(rows)
    return path


def noise(seed, side=64):
    return np.random.default_rng(seed).integers(0, 256, (side, side), np.uint8)


def write_image(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix != ".dcm":
        Image.fromarray(pixels).save(path)
        return path
    dicom = Dataset()
    dicom.file_meta = FileMetaDataset()
    dicom.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
    dicom.SOPClassUID = SecondaryCaptureImageStorage
    dicom.set_pixel_data(pixels, "MONOCHROME2", 8 * pixels.itemsize)
    dicom.save_as(path, enforce_file_format=True)
    return path


def write_patches(folder, count=8):
    """A manifest of noise: two patches for each patient."""
    rows = [["image", "patient", "density", "assessment", "site"]]
    for index in range(count):
        write_image(folder / f"{index}.png", noise(index))
        rows.append(
            [f"{index}.png", f"{index // 2:03}", "II", ("benign", "malignant")[index // 2 % 2], "AB"[index % 2]]
        )
    return write_rows(folder / "manifest.csv", rows)


def write_mias(folder):
    """Film 1 has a mass, 2 and 3 are normal, 4 has no usable centre, and 5 is absent."""
    for number in 1, 2, 3, 4:
        film = phantom_film(number, "MLO", "L", rows=1024, mass=number == 1)
        square = np.zeros((1024, 1024), np.uint8)
        square[:, : film.pixels.shape[1]] = film.pixels * (255 / film.pixels.max())
        write_image(folder / f"mdb00{number}.pgm", square)
        if number == 1:
            x, y = map(round, film.mass.centre)
    rows = f"mdb001 G CIRC M {x} {1024 - y} 40|mdb002 G NORM |mdb003 D NORM|mdb004 D CALC M *NOTE 3*"
    rows += "|mdb004 D CALC B 1000 20 9|mdb005 F NORM"
    (folder / "Info.txt").write_text("THE DATABASE\n\n1st column: reference number.\n\n" + rows.replace("|", "\n"))
    return x, y


def write_cbis(folder):
    """Patient 1 has a mass in training and calcifications in the test set. Masks are half their films' size."""
    series = [["Series UID", "Subject ID", "File Location"]]

    def store(subject, *images):
        uid = f"1.3.{len(series)}"
        series.append([uid, subject, f".\\CBIS-DDSM\\{subject}\\study\\series {len(series)}"])
        for number, pixels in enumerate(images, 1):
            write_image(folder / series[-1][2].replace("\\", "/") / f"1-{number}.dcm", pixels)
        return f"{subject}/1.2/{uid}/000000.dcm\n"

    mask = np.zeros((64, 64), np.uint8)
    mask[10:20, 30:45] = 255
    lists = {
        "mass_case_description_train_set": [(1, "3", "MALIGNANT"), (2, "0", "BENIGN_WITHOUT_CALLBACK")],
        "calc_case_description_test_set": [(1, "3", "BENIGN")],
    }
    for name, lesions in lists.items():
        density = "breast_density" if name.startswith("mass") else "breast density"
        rows = [
            f"patient_id,{density},left or right breast,image view,abnormality id,assessment,pathology,"
            "image file path,cropped image file path,ROI mask file path".split(",")
        ]
        for patient, level, pathology in lesions:
            subject, crop = f"{name[:4].title()}-Set_P_0000{patient}_LEFT_CC", noise(len(series), 40)
            film = store(subject, noise(len(series), 128))
            both = store(f"{subject}_1", *((mask, crop) if patient == 1 else (crop, mask)))
            rows.append([f"P_0000{patient}", level, "LEFT", "CC", 1, 4, pathology, film, both, both])
        write_rows(folder / f"{name}.csv", rows)
    write_rows(folder / "metadata.csv", series)
    return folder


INBREAST_ROWS = [
    ["Patient ID", "Patient age", "Laterality", "View", "Acquisition date", "File Name", "ACR", "Bi-Rads"],
    ["removed", "removed", "R", "CC", 201001, 201, 2, "4c"],
    ["removed", "removed", "L", "CC", 201001, 202, 2, 1],
    ["removed", "removed", "L", "MLO", 200901, 203, " ", 2],
    ["removed", "removed", "R", "MLO", 200901, 204, 4, 2],
]


def write_inbreast(folder):
    """201 and 203 have a mass, 202 is normal, and 204 has one single calcification."""
    boxes = {}
    for name, patient in (201, "a1"), (202, "a1"), (203, "b2"), (204, "b2"):
        film = phantom_film(name, rows=256)
        write_image(folder / "AllDICOMs" / f"{name}_{patient}_MG_L_CC_ANON.dcm", film.pixels)
        box = boxes[name] = film.mass
        corners = [f"({x}, {y})" for x in (box.x, box.right) for y in (box.y, box.bottom)]
        rois = [{"Name": "Calcification", "Point_px": corners[:1]}, {"Name": "Mass", "Point_px": corners}]
        if name != 202:
            (folder / "AllXML").mkdir(exist_ok=True)
            outlines = plistlib.dumps({"Images": [{"ROIs": rois[:1] if name == 204 else rois}]})
            (folder / "AllXML" / f"{name}.xml").write_bytes(outlines)
    write_rows(folder / "INbreast.csv", INBREAST_ROWS, delimiter=";")
    return boxes
