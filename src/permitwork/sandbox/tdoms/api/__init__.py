"""HTTP: routes and the envelope of each service."""
