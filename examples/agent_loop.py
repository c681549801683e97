"""An agent loop of your own, with a memory that is checked and saved.

Usage: python agent_loop.py MEMORY-FOLDER [TASK]

It needs the anthropic extra, and ANTHROPIC_API_KEY.
"""

import sys

import anthropic

from gitmemory import Memory, Skipped


def main(folder: str, task: str = "") -> None:
    memory = Memory(folder)
    with memory.session(task=task) as run:
        run.input_tokens = 0
        run.output_tokens = 0

        client = anthropic.Anthropic()
        turns = client.beta.messages.tool_runner(
            model="claude-sonnet-5-6",
            max_tokens=4096,
            max_iterations=30,
            system="You have no shell. Write your memory with the memory tool; it is committed for you.",
            messages=[{"role": "user", "content": run.prompt}],
            tools=[memory.anthropic_tool()],
        )
        for message in turns:
            run.input_tokens += message.usage.input_tokens
            run.output_tokens += message.usage.output_tokens
            run.output = "".join(block.text for block in message.content if block.type == "text")

    print(run.output)
    print(f"Run {run.run} is saved as {run.commit[:8]}.", *run.notes, sep="\n", file=sys.stderr)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except Skipped as reason:
        print(f"No run: {reason}", file=sys.stderr)
