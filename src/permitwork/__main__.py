"""Starts the command, with settings that together take about a third off its start."""

import gc


def run() -> None:
    gc.set_threshold(50_000, 10, 10)  # Importing makes many objects and little garbage.

    import pydantic

    pydantic.BaseModel.model_config["defer_build"] = True  # The MCP SDK defines hundreds of models, and we use a few.

    from permitwork.cli import main

    try:
        main(prog_name="permitwork")
    finally:
        gc.freeze()  # Otherwise Python takes every module apart before it exits.


if __name__ == "__main__":
    run()
