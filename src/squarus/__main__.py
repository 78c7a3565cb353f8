"""Lets `python -m squarus` run the command."""

from squarus.cli.main import main

if __name__ == "__main__":
    main()
