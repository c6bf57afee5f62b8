"""The site's source code."""

from typing import NamedTuple


class Part(NamedTuple):
    name: str
    attribute: str
    description: str
    source: str
    uses: tuple[str, ...] = ()


CUSTOMER = """\
     A          R CUSTR
     A            CUSNO          7P 0
     A            CUSNAME       40A
     A            CREDIT        11P 2
     A          K CUSNO
"""
ORDERS = """\
     A          R ORDERR
     A            ORDNO          9P 0
     A            CUSNO          7P 0
     A            AMOUNT        11P 2
     A          K ORDNO
"""
PRICING = """\
**free
// Net price of an order line, in £.
dcl-pi *n;
  quantity packed(7) const;
  price packed(9:2) const;
  total packed(11:2);
end-pi;
dcl-s discount packed(3:2) inz(0);

if quantity >= 100;
  discount = 0.05;
endif;
total = quantity * price * (1 - discount);
return;
"""
CREDIT_CHECK = """\
**free
dcl-f CUSTOMER keyed;
dcl-pi *n;
  number packed(7) const;
  wanted packed(11:2) const;
  allowed ind;
end-pi;

chain number CUSTOMER;
allowed = %found and wanted <= CREDIT;
*inlr = *on;
"""
DAY_END = """\
PGM
  DCL VAR(&TODAY) TYPE(*CHAR) LEN(6)
  RTVSYSVAL SYSVAL(QDATE) RTNVAR(&TODAY)
  CALL PGM(SLS001)
  SNDPGMMSG MSG('Day end done for' *BCAT &TODAY)
ENDPGM
"""
REPORT = """\
**free
// {title}
dcl-f ORDERS;
dcl-s total packed(13:2) inz(0);

read ORDERS;
dow not %eof;
  total += AMOUNT;
  read ORDERS;
enddo;
dsply %char(total);
*inlr = *on;
"""
SUBJECTS = ("Invoice", "Backorder", "Rebate", "Returns", "Delivery", "Quotation", "Commission", "Deposit")
OUTPUTS = ("register", "daily summary", "export", "audit list", "month-end totals")
TITLES = [f"{subject} {output}" for output in OUTPUTS for subject in SUBJECTS]
REPORTS = [
    Part(f"SLS{number:03}", "RPGLE", title, REPORT.format(title=title), ("ORDERS",))
    for number, title in enumerate(TITLES, 1)
]
COPYBOOK = Part("TAXRATES", "RPGLE", "VAT rates", "**free\ndcl-c STANDARD_RATE 0.20;\n")
WEB_PAGE = Part("basket.js", "", "Web shop basket", "export const total = (lines) => lines.reduce((a, b) => a + b);\n")
PARTS = {
    "SALES": [
        Part("CUSTOMER", "PF", "Customers", CUSTOMER),
        Part("ORDERS", "PF", "Order headers", ORDERS),
        Part("PRICING", "RPGLE", "Price an order line", PRICING),
        Part("CREDITCHK", "RPGLE", "Check a customer's credit", CREDIT_CHECK, ("CUSTOMER",)),
        Part(
            "ORDENTRY",
            "CLLE",
            "Order entry",
            "PGM\n  CALL CREDITCHK\n  CALL PRICING\nENDPGM\n",
            ("CREDITCHK", "PRICING"),
        ),
        Part("DAYEND", "CLLE", "Day-end run", DAY_END, ("SLS001",)),
        Part("TPLRPG", "RPGLE", "Template: RPG program", "**free\n\n*inlr = *on;\n"),
        Part("TPLCL", "CLLE", "Template: CL program", "PGM\nENDPGM\n"),
        *REPORTS,
    ],
    "WHS": [
        Part("PICKLIST", "CLLE", "Print pick lists", "PGM\n  SNDPGMMSG MSG('Pick lists printed')\nENDPGM\n"),
        Part("STOCKTAKE", "CLLE", "Start a stock count", "PGM\n  SNDPGMMSG MSG('Count started')\nENDPGM\n"),
    ],
}
