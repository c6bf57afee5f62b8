"""The CMMS's side of the write path: its rules, and storing the steps that meet them."""
