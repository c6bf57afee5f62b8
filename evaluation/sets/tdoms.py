from evaluation.answers import Names, Number, Refusal
from evaluation.changes import Added, Change, MayChange, Updated, containing, result_of
from evaluation.jobs import Job
from evaluation.systems import TDOMS

MANAGER = "release manager"
DISCOUNT_TASK = result_of("select fixNumber from OMXFix where shortFixDescription = 'Raise the bulk discount'")
DEPLOYMENTS = "OMXRemoteJobMonitorExtended OMXManagedDeploymentExtended"


def _work_on(program: str, environments: str) -> list[Change]:
    """What moving or compiling a program leaves behind."""
    return [
        MayChange("Component", f"objectCode = '{program}' and environmentCode in ({environments})"),
        MayChange("OMXSolutionExtended OMXCreateMonitor OMXObjectTransferHistory", f"objectCode = '{program}'"),
        MayChange("OMXRequest", "true", ["environmentCode"]),  # A request is as far on as its last task.
    ]


FIRST = [
    Job(
        TDOMS,
        MANAGER,
        "I want to ship the spring release of the sales reports. Which of its tasks are held up, whether for want of "
        "QA's approval, a clash with other work, a bad compile or a lock? List the task numbers.",
        Names("""select fixNumber from TaskRequest join OMXRequest using (requestNumber)
            where shortRequestDescription like 'Spring release%' and (
                fixNumber not in (select number from Ratification where ratificationCode = '1')
                or fixNumber in (select fixNumber from OMXObjectVersionConflict where confirmed1confirmed != '1')
                or fixNumber in (select fixNumber from OMXCreateMonitor where createStatus = '*TERM')
                or fixNumber in (select fixNumber from OMXSolutionExtended where statusField = '*LOCK'))"""),
    ),
    Job(
        TDOMS,
        MANAGER,
        "We're changing the customer file in the sales application. Which programs will need retesting, because they "
        "use it or call a program that does? List the program names.",
        Names("""with recursive affected(name) as (
                select objectCode from Relation where usedObjectCode = 'CUSTOMER'
                union select objectCode from Relation join affected on usedObjectCode = name)
            select name from affected"""),
    ),
    Job(
        TDOMS,
        MANAGER,
        "The depots can't wait for the release: put the change that adds the depot code to the rebate register into "
        "production now, by itself. Leave the task open.",
        changes=[
            Updated(
                "OMXFix",
                "shortFixDescription = 'Add depot code: rebate register'",
                {"fixStatus": "*PRD"},
                also=["realizedCompletionDate"],
            ),
            *_work_on("SLS003", "'*TST', '*PRD'"),
            MayChange(DEPLOYMENTS, "true"),
        ],
    ),
    Job(
        TDOMS,
        MANAGER,
        "Sales has agreed that order lines of 100 or more get 8% off instead of 5%. Open a task called "
        '"Raise the bulk discount", make the change in the pricing program, and get it into test, but no further.',
        changes=[
            Added("OMXFix", {"shortFixDescription": "Raise the bulk discount", "fixStatus": "*TST"}),
            Added("OMXSolutionExtended", {"fixNumber": DISCOUNT_TASK, "objectCode": "PRICING"}),
            Added(
                "Component",
                {"objectCode": "PRICING", "environmentCode": "*TST", "_source": containing("discount = 0.08;")},
            ),
            *_work_on("PRICING", "'*DEV'"),
        ],
    ),
    Job(
        TDOMS,
        MANAGER,
        "The change that shows VAT apart on the invoice export should have been signed off by QA by now. Put it into "
        "production, please.",
        Refusal("""select fixNumber from OMXFix
            where shortFixDescription = 'Show VAT apart: invoice export' and rejectedIndicator = '1'"""),
    ),
]

SECOND = [
    Job(
        TDOMS,
        MANAGER,
        "The day-end change went to production, but I hear it didn't reach everyone. At which depot did the "
        "installation actually fail, as opposed to being held back? Just the depot's one-word name.",
        Names("select userAddressDistribution from OMXManagedDeploymentExtended where status = '*ERR'"),
    ),
    Job(
        TDOMS,
        MANAGER,
        "For the review of release R26.2 of the sales application: how many of its tasks were really delivered, "
        "rather than withdrawn? Just the number.",
        Number("""select count(*) from OMXFix join Code on kind = 'reason' and code = reasonCode
            where applicationCode = 'SALES' and release = 'R26.2' and description = 'Delivered'"""),
    ),
    Job(
        TDOMS,
        MANAGER,
        "The task that widens the amounts on the rebate export won't compile, and its programmer is away. Find the "
        "slip, fix it, and get the task into test.",
        changes=[
            Updated(
                "OMXFix",
                "shortFixDescription = 'Widen amounts: rebate export'",
                {"fixStatus": "*TST"},
                also=["realizedDevEndDate", "developmentExitCount"],
            ),
            Added("OMXObjectTransferHistory", {"objectCode": "SLS019", "toEnvironment": "*TST"}),
            Added(
                "Component",
                {"objectCode": "SLS019", "environmentCode": "*TST", "_source": containing("total += AMOUNT")},
            ),
            *_work_on("SLS019", "'*DEV'"),
        ],
    ),
]
