"""A review as files for other programs: CSV tables, a manifest and DICOM structured reports."""
