"""The feature set of Hamdi et al. (2015): five families, measured on double-density wavelet bands."""
