"""Finds texts by a person's own words. It knows no system: each brings its own texts and thesaurus."""
