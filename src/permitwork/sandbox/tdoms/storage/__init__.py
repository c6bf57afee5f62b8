"""The tables and the way in to them."""
