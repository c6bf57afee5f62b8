"""Types, fields and choices, by their system names or their labels."""
