"""The embedded CMMS's database: its tables, queries and migrations."""
