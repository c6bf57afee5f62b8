"""Starts the command, after two settings that together take about a third off a server's start."""

import gc

import pydantic


def run() -> None:
    gc.set_threshold(50_000, 10, 10)  # Importing makes many objects and little garbage.
    pydantic.BaseModel.model_config["defer_build"] = True  # The MCP SDK defines hundreds of models, and we use a few.

    from permitwork.cli import main

    main(prog_name="permitwork")


if __name__ == "__main__":
    run()
