"""Everything Permitwork remembers: tables, their queries and their migrations."""
