"""Single objects, with their links and workflows."""
