"""Local stand-ins for the remote systems. They import nothing else of Permitwork."""
