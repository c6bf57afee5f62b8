"""Totals: by Maximo's group-by where that is exact, and otherwise by reading the rows."""
