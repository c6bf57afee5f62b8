"""Reads records: selects, filters that Maximo cannot express, and paging that survives changes."""
