"""Maximo's own guards. A new one is a function and a line in GUARDS."""

from permitwork.core.plans.review import Review
from permitwork.core.system import Connector, Guard
from permitwork.systems.maximo.metadata.stock import PROTECTED_OBJECTS


async def security_objects(connector: Connector, review: Review) -> None:
    """Goes by the objects written, since any structure can be given one of them as a child."""
    for step in review.steps:
        for path, _ in step.walk():
            _, shape = review.shapes[step.subject].descend(path)
            if shape.object.upper() in PROTECTED_OBJECTS:
                review.block(f"{shape.object} controls access or runs code, so agents cannot write it", step)


GUARDS: tuple[Guard, ...] = (security_objects,)
