"""Maximo as a platform: pending configuration, Configure Database, Admin Mode and system properties."""
