"""The generated company whose records fill the sandbox."""
