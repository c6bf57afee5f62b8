from permitwork.cli import main

main(prog_name="permitwork")
