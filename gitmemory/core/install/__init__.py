"""Set up gitmemory in a repository, and remove it again. Every step can be repeated safely, and can be reversed."""
