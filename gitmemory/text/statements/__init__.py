"""What the clauses of a text state, and the doubts and negations that qualify them."""
