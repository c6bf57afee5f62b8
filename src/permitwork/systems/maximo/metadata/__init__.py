"""What a Maximo says about its structures, fetched on first use."""
