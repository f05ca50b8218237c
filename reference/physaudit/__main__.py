"""`python -m physaudit`."""

from physaudit.cli.main import main

if __name__ == "__main__":
    main()
