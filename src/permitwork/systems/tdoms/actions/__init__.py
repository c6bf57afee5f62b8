"""The steps that change TD/OMS, each with the way to see what became of it."""
