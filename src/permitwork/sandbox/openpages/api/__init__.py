"""The routes of the v2 REST API, and the sign-in in front of them."""
