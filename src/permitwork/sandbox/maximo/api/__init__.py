"""The HTTP surface: login, routes and injected faults."""
