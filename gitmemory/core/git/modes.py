"""The modes with which git marks the kind of each entry in a tree."""

FILE_MODE = "100644"
LINK_MODE = "120000"
FOLDER_MODE = "40000"
SUBMODULE_MODE = "160000"

# A regular file may also be executable or, in very old repositories, group-writable.
REGULAR_FILE_MODES = (FILE_MODE, "100755", "100664")
REGULAR_FILE_PREFIX = "100"
