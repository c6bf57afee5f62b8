"""Files that tools take and give: where they may lie, how large they may be, and their text."""
