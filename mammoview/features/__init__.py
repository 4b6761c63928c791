"""From a patch to named numbers, one module a family."""
