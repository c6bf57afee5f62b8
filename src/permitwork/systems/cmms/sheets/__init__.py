"""The CMMS's part in importing and exporting spreadsheets."""
