"""A statement is parsed, bound to the schema, sent as far as OpenPages understands it, and finished here."""
