"""The wire: Maximo's routes, links, envelopes and errors."""
