"""Maximo's part in importing and exporting spreadsheets."""
