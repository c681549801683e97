"""Whether a text says where its figures came from, and what that names."""
