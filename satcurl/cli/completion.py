"""Print the code that gives your shell tab completion. Load it from the shell's start-up file."""

import argparse

EXAMPLES = ['eval "$(satcurl completion bash)"', "satcurl completion fish | source"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=["bash", "zsh", "fish"])


def run(args: argparse.Namespace) -> int:
    from argcomplete.shell_integration import shellcode

    print(shellcode(["satcurl"], shell=args.shell))
    return 0
