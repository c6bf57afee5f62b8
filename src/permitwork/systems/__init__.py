"""One package for each system of record. None imports another."""
