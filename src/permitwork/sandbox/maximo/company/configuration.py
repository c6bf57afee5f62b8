"""Applications' screens, and the copilot utilities as an administrator would have installed and granted them."""

from .builder import Builder

SCREEN = """<?xml version="1.0" encoding="UTF-8"?>
<presentation id="{app}" mboname="{main}" resultstableid="results_showlist" version="7.1.0.0">
\t<page id="mainrec">
\t\t<include controltoclone="pageHeader" id="INCLUDE-pageHeader"/>
\t\t<clientarea id="clientarea">
\t\t\t<tabgroup id="maintabs" style="form">
\t\t\t\t<tab default="true" id="results" label="List" type="list">
\t\t\t\t\t<table datasrc="results_showlist" id="results_showlist" mboname="{main}"/>
\t\t\t\t</tab>
\t\t\t\t<!-- The main tab -->
\t\t\t\t<tab id="main" label="Details" type="insert">
\t\t\t\t\t<section id="main_grid1">
{boxes}
\t\t\t\t\t</section>
\t\t\t\t</tab>
\t\t\t</tabgroup>
\t\t</clientarea>
\t</page>
</presentation>
"""
BOX = '\t\t\t\t\t\t<textbox dataattribute="{name}" id="main_grid1_{number}"/>'


def add_screens(builder: Builder) -> None:
    for app, main, attributes in builder.words["screens"]:
        boxes = "\n".join(BOX.format(name=name, number=number) for number, name in enumerate(attributes.split(), 1))
        builder.add("MAXPRESENTATION", app=app, presentation=SCREEN.format(app=app.lower(), main=main, boxes=boxes))


def add_utilities(builder: Builder) -> None:
    for script, app, option, version in builder.words["utilities"]:
        source = "# Played by the sandbox."
        builder.add("AUTOSCRIPT", autoscript=script, source=source, version=version, description="A copilot utility")
        for name, value in (("authapp", app), ("authsigoption", option)):
            builder.add("AUTOSCRIPTVARS", autoscript=script, varname=name, varbindingvalue=value, literaldatatype="ALN")
        builder.add("SIGOPTION", app=app, optionname=option, description=f"Run {script}")
        builder.add("APPLICATIONAUTH", groupname="SUPERVISOR", app=app, optionname=option)
