"""The kinds of data that can be read, in the order in which a path is tried."""

# Each is a module of mammoview.datasets.importers with an `IMPORTER`.
IMPORTERS = {
    "mias": "a mini-MIAS folder",
    "cbis": "a CBIS-DDSM download",
    "sheet": "a manifest or a feature table (CSV or Excel)",
    "inbreast": "an INbreast folder",
    "review": "a review",
    "coco": "a COCO file or its folder",
    "voc": "a Pascal VOC folder",
    "yolo": "a YOLO folder",
    "folders": "one folder of patches, or of films with masks, for each class",
}
