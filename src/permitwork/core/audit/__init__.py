"""The audit trail: who asked, who approved and how, the diff and the outcome, in a hash chain."""
