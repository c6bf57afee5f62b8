"""Notes that an agent keeps between calls. Each session belongs to its caller."""
