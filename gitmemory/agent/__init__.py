"""The operations that an agent and its owner perform on a memory, such as adding entries, searching and reporting."""
