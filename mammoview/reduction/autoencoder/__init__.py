"""The one network of the MOAE paper, and the ways of training it."""
