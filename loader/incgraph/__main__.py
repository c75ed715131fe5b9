"""Makes `python -m incgraph` run the command line."""

from incgraph.cli import main

if __name__ == "__main__":
    main()
