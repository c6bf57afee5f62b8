"""Queries: filters, selections, pages, groups and lookups."""
