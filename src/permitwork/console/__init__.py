"""The web pages on which people decide plans and search the audit trail."""
