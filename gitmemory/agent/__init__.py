"""What an agent and its owner do with a memory."""
