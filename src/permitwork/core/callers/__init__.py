"""Who is calling: their rights, their accounts and their own credentials."""
