"""The sections that every console has."""
