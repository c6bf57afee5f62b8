"""Automation scripts: made from a manifest, installed through a plan, and offered as tools."""
