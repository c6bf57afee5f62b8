"""Maintenance KPIs, worked out in one pass over the work orders that any system streams."""
