"""`python -m benchmarks` lists the benchmarks, and `python -m benchmarks NAME` runs one."""

from importlib import import_module

import click

# Each name is a module in this package. The module's `main` is a click command, and its docstring is the help.
NAMES = [
    "against",
    "audit",
    "continuity",
    "faults",
    "finding",
    "first",
    "fleet",
    "fuzz",
    "gate",
    "growth",
    "interfaces",
    "notes",
    "origins",
    "recall",
    "simulation",
    "speed",
    "why",
    "workspaces",
    "year",
    "years",
]


class LazyBenchmarkGroup(click.Group):
    """A command group that imports only the benchmark being run.

    This keeps our process small. The peak memory reported for a child process is never less than its parent's size.
    """

    def list_commands(self, context):
        return NAMES

    def get_command(self, context, name):
        if name not in NAMES:
            return None
        return import_module(f"benchmarks.{name}").main


@click.group(
    cls=LazyBenchmarkGroup,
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
