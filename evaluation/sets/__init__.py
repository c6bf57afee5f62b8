"""The jobs. Each is in a person's own words, and names no tool, structure or field."""

from evaluation.sets import cmms, maximo_first, maximo_second, openpages, tdoms

SETS = {
    "first": [*maximo_first.JOBS, *openpages.FIRST, *tdoms.FIRST, *cmms.FIRST],
    "second": [*maximo_second.JOBS, *openpages.SECOND, *tdoms.SECOND, *cmms.SECOND],
}
