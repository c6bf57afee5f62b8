"""From a workflow and its inputs to the steps of a plan."""
