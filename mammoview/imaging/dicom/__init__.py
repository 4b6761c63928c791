"""Reading DICOM files: their structure, their tags and their compressed pixels."""
