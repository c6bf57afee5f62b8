"""A tool is data. Its listing, argument check, permission check and reference page derive from it."""
