"""What an agent can read: option sets, source, dependants and release readiness."""
