"""How the owner and the agent direct the work: the to-do list, questions, directives, schedules, pauses and limits.

A module reads what it is named for, and its `_writer` changes that.
"""
