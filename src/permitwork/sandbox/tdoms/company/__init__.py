"""The seeded site: a wholesaler with an order system and a warehouse system."""
