"""Records, their shapes and their values, in terms common to all systems."""
