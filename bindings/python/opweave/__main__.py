"""`python -m opweave` is the generator's command."""

import runpy

if __name__ == "__main__":
    runpy.run_module("opweave.codegen", run_name="__main__")
