"""Puts the server and its skills into the agent hosts of this machine."""
