"""DICOM's codes for a review's words, from context groups 6000, 6016, 6022 and 6027 of the standard."""

from pydicom.sr.coding import Code

CATEGORIES = {
    "0": Code("397138000", "SCT", "0 - Incomplete"),
    "1": Code("397140005", "SCT", "1 - Negative"),
    "2": Code("397141009", "SCT", "2 - Benign"),
    "3": Code("397143007", "SCT", "3 - Probably Benign"),
    "4": Code("397144001", "SCT", "4 - Suspicious"),
    "4A": Code("MA.II.A.5.4A", "BI", "4A - Low suspicion", "4.0"),
    "4B": Code("MA.II.A.5.4B", "BI", "4B - Intermediate suspicion", "4.0"),
    "4C": Code("MA.II.A.5.4C", "BI", "4C - Moderate suspicion", "4.0"),
    "5": Code("397145000", "SCT", "5 - Highly suggestive of malignancy"),
    "6": Code("MA.II.A.5.6", "BI", "6 - Known biopsy proven malignancy", "4.0"),
}
DENSITIES = {
    "I": Code("129716005", "SCT", "Almost entirely fat"),
    "II": Code("129717001", "SCT", "Scattered fibroglandular densities"),
    "III": Code("129718006", "SCT", "Heterogeneously dense"),
    "IV": Code("129719003", "SCT", "Extremely dense"),
}
LESION = Code("52988006", "SCT", "Lesion")
LESION_TYPES = {
    "mass": Code("129788004", "SCT", "Mammographic breast mass"),
    "calcifications": Code("129769006", "SCT", "Calcification Cluster"),
    "distortion": Code("129792006", "SCT", "Architectural distortion of breast"),
    "asymmetry": Code("129790003", "SCT", "Asymmetric breast tissue"),
}
PATHOLOGIES = {
    "normal": Code("17621005", "SCT", "Normal"),
    "benign": Code("30807003", "SCT", "Benign"),
    "malignant": Code("21594007", "SCT", "Malignant"),
}
SIDES = {"L": Code("7771000", "SCT", "Left"), "R": Code("24028007", "SCT", "Right")}

BREAST = Code("76752008", "SCT", "Breast")
MAMMOGRAPHY = Code("71651007", "SCT", "Mammography")
CATEGORY = Code("111005", "DCM", "Assessment Category")
COMPOSITION = Code("129715009", "SCT", "Breast composition")
PATHOLOGY = Code("111042", "DCM", "Pathology")
COMMENT = Code("121106", "DCM", "Comment")
PERSON, DEVICE = Code("121006", "DCM", "Person"), Code("121007", "DCM", "Device")
LENGTH, WIDTH = Code("410668003", "SCT", "Length"), Code("103355008", "SCT", "Width")
AREA = Code("42798000", "SCT", "Area")
MILLIMETRE, SQUARE_MILLIMETRE = Code("mm", "UCUM", "mm"), Code("mm2", "UCUM", "mm2")
PIXELS = Code("{pixels}", "UCUM", "pixels")
