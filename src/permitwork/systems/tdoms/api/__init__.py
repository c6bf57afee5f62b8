"""HTTP to TD/OMS: signing in, judging replies and reading tables."""
