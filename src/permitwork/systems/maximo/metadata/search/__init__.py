"""Finds structures and fields by a user's own words."""
