"""Permitwork: agents stage, a person approves, the server commits once."""
