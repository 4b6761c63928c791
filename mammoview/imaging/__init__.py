"""From a file to a mammogram, and from an ROI to a patch."""
