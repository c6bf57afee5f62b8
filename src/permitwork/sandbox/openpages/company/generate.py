"""Fills the database with a bank. The data is the same every time, with dates placed around the given day."""

import json
import sqlite3
from datetime import date, timedelta
from random import Random

from ...common import Row
from ..schema.site import site_schema
from ..schema.types import ASSESSMENT, EFFECTIVENESS, RATINGS
from ..schema.workflows import WORKFLOWS
from ..storage import dates
from ..storage.store import ACCOUNT_ID, ENTITY, Record, Store
from ..storage.tables import create_tables
from . import words

USER = "sandbox"
ACTION_APPROVAL, ISSUE_REVIEW, CONTROL_ASSESSMENT = WORKFLOWS[1], WORKFLOWS[2], WORKFLOWS[3]


def generate(connection: sqlite3.Connection, today: date) -> None:
    create_tables(connection, site_schema())
    Bank(Store(connection), today).build()


def _login(unit: str, role: str) -> str:
    return f"{unit.split()[0].lower()}.{role}"


class Bank:
    def __init__(self, store: Store, today: date) -> None:
        self.store = store
        self.today = today
        self.random = Random(8)
        self.made: dict[str, list[Record]] = {name: [] for name in store.schema.types}
        self.logins = [USER, *(_login(unit, role) for unit in words.DIVISIONS for role in ("head", "analyst"))]
        self.logins += [_login(region, "risk") for region in words.REGIONS]

    def build(self) -> None:
        for account_id, login in enumerate(self.logins, ACCOUNT_ID):
            self.store.sql("insert into account values (?, ?, ?)", [account_id, login, f"{login}@bank.example"])
        company = self.add(ENTITY, None, {"Name": words.COMPANY, "OPSS-BusEnt:Entity Type": "Headquarters"})
        for name in words.REGIONS:
            region = self.add(ENTITY, company, {"Name": name, "OPSS-BusEnt:Entity Type": "Region"})
            self.add_audit(region)
            for division in words.DIVISIONS:
                self.add_division(region, division)
        for type_name, names in words.OTHER_OBJECTS.items():
            for name in names:
                self.add(type_name, company, {"Name": name})
        self.share_controls()
        self.add_awkward_cases()

    def add(self, type_name: str, parent: Record | None, values: Row) -> Record:
        history = {
            "Created By": ACCOUNT_ID + self.random.randrange(len(self.logins)),
            "Creation Date": self.day(-900, -400),
            "Last Modified By": ACCOUNT_ID + self.random.randrange(len(self.logins)),
            "Last Modification Date": self.day(-399, -1),
        }
        record = self.store.insert(self.store.schema.types[type_name], parent, history | values)
        self.made[type_name].append(record)
        return record

    def numbered(self, prefix: str, type_name: str) -> str:
        return f"{prefix}-{len(self.made[type_name]) + 1:04}"

    def day(self, earliest: int, latest: int) -> str:
        return dates.midnight(self.today + timedelta(self.random.randint(earliest, latest)))

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def any_choice(self, type_name: str, *field_names: str) -> Row:
        fields = self.store.schema.types[type_name].by_name
        return {name: self.random.choice(fields[name].choices).name for name in field_names}

    def owner(self, division: str) -> str:
        return _login(division, self.random.choice(("head", "analyst")))

    def add_division(self, region: Record, name: str) -> None:
        values = {"OPSS-BusEnt:Entity Type": "Division", "OPSS-BusEnt:Executive Owner": _login(name, "head")}
        division = self.add(ENTITY, region, values | {"Name": name})
        for process_name in words.DIVISIONS[name]:
            values = {
                "Name": process_name,
                "Description": f"{process_name} in {name}, {region.name}",
                "OPSS-Process:Owner": self.owner(name),
            }
            process = self.add("SOXProcess", division, values | self.any_choice("SOXProcess", "OPSS-Process:Status"))
            for risk, domain, controls in self.random.sample(words.RISKS, self.random.randint(1, 3)):
                record = self.add_risk(process, risk, domain, name, region.name)
                for control in controls[: self.random.choices((0, 1, 2), (12, 50, 38))[0]]:
                    self.add_control(record, control, name)
        for _ in range(self.random.randint(0, 4)):
            self.add_loss(division)

    def add_risk(self, process: Record, risk: str, domain: str, division: str, region: str) -> Record:
        values = {
            "Name": self.numbered("RSK", "SOXRisk"),
            "Description": f"{risk} in {process.name}",
            "OPSS-Risk:Owner": self.owner(division),
            "OPSS-Risk:Domain": json.dumps(sorted({domain, self.random.choice((domain, "Operational"))})),
            "Site-Risk:Owner": _login(region, "risk"),
            "Site-Risk:Exposure": self.random.randint(5, 900) * 1000 if self.chance(0.8) else None,
            "Site-Risk:Probability": self.random.randint(1, 60) / 100,
            "Site-Risk:Treatment Plan": f"{self.random.choice(words.REMEDIES)}." if self.chance(0.3) else None,
        } | self.any_choice("SOXRisk", "OPSS-Risk:Status", "Site-Risk:Velocity")
        impact, likelihood = self.random.choices(range(4), (1, 2, 4, 3), k=2)
        values |= _ratings("Inherent", impact, likelihood)
        if self.chance(0.93):
            values |= _ratings("Residual", impact, max(0, likelihood - self.random.randint(0, 2)))
        record = self.add("SOXRisk", process, values)
        if self.chance(0.2):
            self.add_indicator(record)
        if self.chance(0.15):
            self.add_issue(record, division)
        return record

    def add_control(self, risk: Record, description: str, division: str) -> None:
        design, operation = self.random.choices((*EFFECTIVENESS, None), (60, 22, 12, 6), k=2)
        status = self.random.choices(ASSESSMENT, (1, 1, 8))[0]
        values = {
            "Name": self.numbered("CTL", "SOXControl"),
            "Description": description,
            "OPSS-Ctl:Control Owner": self.owner(division),
            "OPSS-Ctl:Status": status,
            "OPSS-Ctl:Design Effectiveness": design,
            "OPSS-Ctl:Operating Effectiveness": operation,
            "Site-Ctl:IsKey": self.chance(0.35),
            "Site-Ctl:Procedure": f"{description}: perform it, keep the evidence, and report exceptions.",
        } | self.any_choice("SOXControl", "OPSS-Ctl:Control Type", "OPSS-Ctl:Control Method")
        control = self.add("SOXControl", risk, values)
        if status == "Awaiting Approval":
            self.store.enter_stage(self.store.start_process(CONTROL_ASSESSMENT, control), "In Review")
        if self.chance(0.15):
            self.add("SOXTest", control, {"Name": self.numbered("TST", "SOXTest"), "Description": description})
        if self.chance(0.9 if "Ineffective" in (design, operation) else 0.15):
            self.add_issue(control, division)

    def add_issue(self, parent: Record, division: str) -> None:
        is_open = self.chance(0.65)
        due = self.day(-150, 180) if is_open else self.day(-380, -10)
        values = {
            "Name": self.numbered("ISS", "SOXIssue"),
            "Description": f"{parent.values['Description']}: {self.random.choice(words.FINDINGS)}",
            "OPSS-Iss:Assignee": self.owner(division) if self.chance(0.94) else None,
            "OPSS-Iss:Status": "Open" if is_open else "Closed",
            "OPSS-Iss:Priority": self.random.choices(("Low", "Medium", "High", "Urgent"), (30, 42, 25, 3))[0],
            "OPSS-Iss:Due Date": due if self.chance(0.95) else None,
            "OPSS-Iss:Domain": self.domains(),
            "Site-Iss:Root Cause": self.random.choice(words.ROOT_CAUSES) if self.chance(0.6) else None,
        } | self.any_choice("SOXIssue", "OPSS-Iss:Issue Type", "Site-Iss:Source")
        issue = self.add("SOXIssue", parent, values)
        if is_open and self.chance(0.6):
            process = self.store.start_process(ISSUE_REVIEW, issue)
            if values["Site-Iss:Root Cause"] and self.chance(0.4):
                self.store.enter_stage(process, "Review")
        for remedy in self.random.sample(words.REMEDIES, self.random.choice((0, 1, 1, 2, 2))):
            status = self.random.choice(("Open", "Open", "Awaiting Approval", "Closed")) if is_open else "Closed"
            self.add_action(issue, remedy, status, division)

    def domains(self) -> str | None:
        choices = self.store.schema.types["SOXIssue"].by_name["OPSS-Iss:Domain"].choices
        names = sorted(choice.name for choice in self.random.sample(choices, self.random.choice((0, 1, 1, 1, 2, 3))))
        return json.dumps(names) if names else None

    def add_action(self, issue: Record, remedy: str, status: str, division: str) -> None:
        values = {
            "Name": self.numbered("ACT", "SOXTask"),
            "Description": remedy,
            "OPSS-AI:Assignee": self.owner(division),
            "OPSS-AI:Status": status,
            "OPSS-AI:Start Date": self.day(-399, -381),
            "OPSS-AI:Due Date": issue.values["OPSS-Iss:Due Date"],
            "OPSS-AI:Percent Complete": self.random.randrange(0, 100, 10) if status == "Open" else 100,
            "OPSS-AI:Actual Completion Date": self.day(-380, -1) if status == "Closed" else None,
        }
        action = self.add("SOXTask", issue, values)
        if status != "Closed":
            process = self.store.start_process(ACTION_APPROVAL, action)
            if status == "Awaiting Approval":
                self.store.enter_stage(process, "In Review")

    def add_indicator(self, risk: Record) -> None:
        threshold = self.random.choice((2.5, 5, 10))
        share = self.random.uniform(0.2, 1.3)
        status = "Red" if share >= 1 else "Yellow" if share >= 0.8 else "Green"
        values = {
            "Name": self.numbered("KRI", "KeyRiskIndicator"),
            "Description": f"Monthly rate: {risk.values['Description']}",
            "OPSS-KRI-Shared:Breach Status": status,
            "OPSS-KRI-Shared:Red Threshold": threshold,
            "Site-KRI:Latest Value": round(threshold * share, 2),
        }
        self.add("KeyRiskIndicator", risk, values)

    def add_loss(self, division: Record) -> None:
        gross = round(self.random.lognormvariate(10, 1.3), 2)
        values = {
            "Name": self.numbered("LOSS", "LossEvent"),
            "Description": self.random.choice(words.LOSSES),
            "OPSS-LossEv:Gross Loss": gross,
            "OPSS-LossEv:Net Loss": round(gross * self.random.choice((0, 0.4, 0.75, 1)), 2),
            "Site-LossEv:Discovery Date": self.day(-700, -1),
        }
        self.add("LossEvent", division, values | self.any_choice("LossEvent", "OPSS-LossEv:Status"))

    def add_audit(self, region: Record) -> None:
        audit = self.add("AuditProgram", region, {"Name": f"Annual audit of {region.name}"})
        for division in self.random.sample(list(words.DIVISIONS), 4):
            values = {"Name": f"Review of {division}", "Site-Plan:Hrs": self.random.randrange(40, 400, 20)}
            self.add("Audit Plan Item", audit, values | self.any_choice("Audit Plan Item", "Site-Plan:Status"))

    def share_controls(self) -> None:
        """Some controls also answer a second risk of their division."""
        for control in self.random.sample(self.made["SOXControl"], 40):
            neighbours = [risk for risk in self.made["SOXRisk"] if risk.folder == control.folder]
            risk = self.random.choice(neighbours)
            if not self.store.is_linked(risk, control):
                self.store.link(risk, control)

    def add_awkward_cases(self) -> None:
        self.store.sql("update object set locked = 1 where id = ?", [self.made["SOXProcess"][-1].id])
        self.add("SOXRisk", None, {"Name": "RSK-ORPHAN", "Description": "Imported without a process"})
        self.add("LossEvent", self.made[ENTITY][0], {"Name": "LOSS-LEGACY", "Description": "Has no discovery date"})
        shared = {"Name": "ISS-SHARED", "OPSS-Iss:Status": "Open", "OPSS-Iss:Assignee": "finance.head, treasury.head"}
        self.add("SOXIssue", self.made[ENTITY][0], shared | {"OPSS-Iss:Due Date": self.day(30, 60)})


def _ratings(which: str, impact: int, likelihood: int) -> Row:
    return {
        f"OPSS-Risk-Qual:{which} Impact": RATINGS[impact],
        f"OPSS-Risk-Qual:{which} Likelihood": RATINGS[likelihood],
        f"OPSS-Risk-Qual:{which} Risk Rating": RATINGS[(impact + likelihood) // 2],
    }
