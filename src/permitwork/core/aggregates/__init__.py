"""Totals for any system: what is asked for, the folding of records into groups, and the result."""
