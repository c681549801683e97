"""Records in the form of Claude Code's transcripts."""

import json


def prompt(content, **fields):
    return {"type": "user", "message": {"role": "user", "content": content}, **fields}


def call(tool, model="opus", **arguments):
    block = {"type": "tool_use", "id": "call", "name": tool, "input": arguments}
    return {"type": "assistant", "message": {"role": "assistant", "model": model, "content": [block]}}


def result(content, is_error=False, **fields):
    return prompt([{"type": "tool_result", "tool_use_id": "call", "content": content, "is_error": is_error}], **fields)


def save(file, *records):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(f"{json.dumps(record)}\n" for record in records))
    return file
