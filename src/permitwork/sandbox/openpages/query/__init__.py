"""The query service: its grammar, its refusals and its paging."""
