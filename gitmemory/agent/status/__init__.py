"""`status`: the owner's needs and the figures beside them; and how each file was read."""
