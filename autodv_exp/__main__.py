import sys

from autodv_exp.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
