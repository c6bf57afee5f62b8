class StoreError(Exception):
    """The store cannot be read or written. The message is safe to show."""
