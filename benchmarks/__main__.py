import pkgutil

import click

from trainer.commands.common import Program

COMMANDS = {
    "speed": "benchmarks.speed:main",
    "language": "benchmarks.language:main",
    "aiming": "benchmarks.aiming:main",
    "gold": "benchmarks.gold:main",
    "fit-alignment": "benchmarks.fit_alignment:main",
}


class Benchmarks(Program):
    """Imports only the command that is run, since some load torch."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return pkgutil.resolve_name(COMMANDS[name]) if name in COMMANDS else None


main = Benchmarks("benchmarks", help="Time every feature, or score the language parts.")

if __name__ == "__main__":
    main()
