"""Our own description of every TD/OMS operation. Requests, checks and named tools all derive from it."""
