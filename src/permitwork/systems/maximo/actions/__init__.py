"""What Maximo does on request, beyond storing fields. Each action is a class listed in registry.py."""
