"""What the generated bank calls things."""

COMPANY = "Example Bank"
REGIONS = ("Americas", "Europe", "Asia Pacific", "Middle East and Africa")
DIVISIONS = {
    "Retail Banking": ("Account Opening", "Card Issuing", "Mortgage Lending", "Complaints Handling", "Collections"),
    "Corporate Banking": ("Client Onboarding", "Trade Finance", "Credit Approval", "Collateral", "Loan Servicing"),
    "Treasury": ("Liquidity Planning", "Currency Dealing", "Hedge Accounting", "Settlement", "Funding"),
    "Payments": ("Wire Transfers", "Sanctions Screening", "Direct Debits", "Chargebacks", "Clearing"),
    "Finance": ("Month-End Close", "Accounts Payable", "Payroll", "Tax Filing", "Regulatory Reporting"),
    "Technology": ("Access Management", "Change Management", "Backup and Recovery", "Patching", "Incident Response"),
    "Wealth Management": ("Suitability Review", "Order Execution", "Custody", "Fee Billing", "Client Reporting"),
    "Insurance": ("Underwriting", "Claims Handling", "Reserving", "Reinsurance", "Policy Renewal"),
    "Procurement": ("Supplier Selection", "Contracting", "Purchasing", "Supplier Review", "Outsourcing"),
    "People": ("Hiring", "Background Checks", "Training", "Leavers", "Directors' Expenses"),
}
# A risk, its domain, and controls that answer it.
RISKS = (
    ("Unauthorised access to records", "Technology", ("Quarterly access review", "Two-factor sign-in")),
    ("Outage of a core system", "Technology", ("Failover test", "Capacity monitoring")),
    ("Leak of a customer's data", "Compliance", ("Encryption at rest", "Outbound mail scanning")),
    ("Missed regulatory deadline", "Compliance", ("Filing calendar review", "Second-line sign-off")),
    ("Payment diverted by an insider", "Fraud, Theft and Misuse", ("Dual authorisation", "Call-back on new payees")),
    ("Forged documents accepted", "Fraud, Theft and Misuse", ("Identity verification", "Sample file review")),
    ("Misstated balances", "Financial Management", ("Daily reconciliation", "Controller's journal review")),
    ("Wrong rates or fees applied", "Financial Management", ("Rate table approval", "Exception report review")),
    ("Manual keying error", "Operational", ("Four-eyes check", "Input validation")),
    ("Failure of a key supplier", "Operational", ("Exit plan review", "Service level monitoring")),
)
FINDINGS = (
    "Evidence was not kept",
    "Performed late in 3 of 12 months",
    "The reviewer's own entries were in scope",
    "Only 60% of the population is covered",
    'Exceptions were marked "done" with no follow-up',
    "Results lie on the open share \\\\files\\risk_reports",
    "The procedure is out of date",
)
ROOT_CAUSES = ("Staff turnover.", "Unclear ownership.", "The tool keeps no history.\nLogs are purged after 30 days.")
REMEDIES = ("Rewrite the procedure", "Train the team", "Automate the check", "Clear the backlog", "Retest a sample")
LOSSES = ("Duplicate payment", "Card fraud", "Late filing penalty", "Customer compensation", "Trade booked twice")
OTHER_OBJECTS = {
    "Policy": ("Information Security Policy", "Anti-Money Laundering Policy", "Outsourcing Policy", "Code of Conduct"),
    "Vendor": ("Cloud hosting provider", "Card processor", "Payroll bureau", "Market data provider"),
    "Location": ("New York", "Zürich", "São Paulo", "Singapore"),
    "Register": ("Credit scoring", "Fraud detection"),
    "Resource": ("Customer database", "Payment gateway"),
    "RiskEntity": ("Core banking", "General ledger"),
}
