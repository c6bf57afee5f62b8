"""What the core's write path needs from OpenPages: steps, guards and requests."""
