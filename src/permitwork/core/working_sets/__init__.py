"""Working sets: the rows an agent has read and the changes it has staged."""
