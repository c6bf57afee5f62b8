"""Spreadsheets in and out, for any system that describes a table (see `table.py`)."""
