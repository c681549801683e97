"""The hash function for ids and caches.

Importing hashlib loads OpenSSL, which adds 4 MB to every command. So, as the standard library's `random` does, this
tries the small module that hashlib itself takes the function from.
"""

try:
    from _blake2 import blake2b
except ImportError:
    from hashlib import blake2b

__all__ = ["blake2b"]
