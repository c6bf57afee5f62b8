"""What an operator looks at when something is wrong: logs, the server's status and the doctor's findings."""
