"""Small generated image files."""

from pathlib import Path

import numpy as np
from pydicom import uid
from pydicom.dataset import FileMetaDataset

from mammoview.imaging.dicom.writing import dataset_of
from mammoview.imaging.header import Header
from mammoview.imaging.mammogram import Mammogram
from mammoview.imaging.tones import Greys


def dicom(pixels, photometric="MONOCHROME2", bits=None, **tags):
    """A Secondary Capture with nothing but its pixels and these tags. Frames go along the first axis."""
    dataset = dataset_of(SOPClassUID=uid.SecondaryCaptureImageStorage)
    dataset.file_meta = FileMetaDataset()
    dataset.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    dataset.set_pixel_data(pixels, photometric, bits or 8 * pixels.itemsize)
    for keyword, value in tags.items():
        setattr(dataset, keyword, value)
    return dataset


def saved(dataset, path):
    dataset.save_as(path, enforce_file_format=True)
    return path


def ramp(top=4095, dtype=np.uint16):
    """64 x 64 values that rise evenly from 0 to `top`."""
    return np.linspace(0, top, 64 * 64).round().reshape(64, 64).astype(dtype)


def mammogram_of(pixels, greys=None, **facts):
    """In memory, as if read from a file with these header fields."""
    header = Header(Path("film"), *pixels.shape, **facts)
    return Mammogram(header, np.ascontiguousarray(pixels), greys or Greys(256**pixels.itemsize))
