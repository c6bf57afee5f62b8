"""The tables, and the objects and links in them."""
