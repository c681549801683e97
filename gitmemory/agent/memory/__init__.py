"""The commands on the memory's entries, each in the file or folder of its name. They share lookup/ and writing/."""
