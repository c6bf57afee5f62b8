"""Maximo's work orders, as KPIs read them."""
