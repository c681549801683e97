"""What is known of who signed a commit."""

from typing import NamedTuple

GET_A_VERIFIER = "install git 2.34 and OpenSSH's ssh-keygen 8.2, or newer ones."


class Signature(NamedTuple):
    is_owners: bool
    obstacle: str = ""  # why it has a signature that this machine cannot check
