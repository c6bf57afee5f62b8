"""Turns approved steps into requests, and Maximo's answers into replies."""
