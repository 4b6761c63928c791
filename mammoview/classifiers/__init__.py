"""The five classifiers of the MOAE paper."""
