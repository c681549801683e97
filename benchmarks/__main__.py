"""`python -m benchmarks` lists the benchmarks, and `python -m benchmarks NAME` runs one."""

from importlib import import_module

import click

# Each is a module here. Its `main` is a click command, and its docstring is the help.
NAMES = [
    "against",
    "audit",
    "continuity",
    "faults",
    "finding",
    "fleet",
    "fuzz",
    "gate",
    "growth",
    "notes",
    "plugin",
    "recall",
    "simulation",
    "speed",
    "workspaces",
    "year",
    "years",
]


class Benchmarks(click.Group):
    """Imports only the benchmark that runs, since a child's peak memory starts at its parent's."""

    def list_commands(self, context):
        return NAMES

    def get_command(self, context, name):
        if name not in NAMES:
            return None
        return import_module(f"benchmarks.{name}").main


@click.group(
    cls=Benchmarks,
    invoke_without_command=True,
    subcommand_metavar="NAME [ARGUMENTS]...",
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.pass_context
def program(context):
    """Run one benchmark. NAME --help describes it, and docs/figures.md has the results."""
    if context.invoked_subcommand is None:
        print(context.get_help())


if __name__ == "__main__":
    program(prog_name="python -m benchmarks")
