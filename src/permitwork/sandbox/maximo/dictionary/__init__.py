"""The objects, structures and domains that the sandbox knows, read from the files in `data/`."""
