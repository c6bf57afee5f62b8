"""What the machine's owner does at a terminal, where no CMMS user may exist yet to do it."""

from permitwork.core.errors import Failure, printable
from permitwork.store.cmms.database import Plants
from permitwork.systems.cmms.connector import Cmms
from permitwork.systems.cmms.writes.requests import check_row
from permitwork.systems.cmms.writes.storing import Writer


async def add_user(cmms: Cmms, username: str, role: str, *, starts_plant: bool) -> None:
    def add(plants: Plants) -> None:
        if starts_plant and plants.own.exists:
            raise Failure("conflict", f"your own plant exists already, in {cmms.database.place}", "nothing was changed")
        if not starts_plant and not plants.own.exists:
            problem = f"there is only the sample plant to add {printable(username)} to"
            raise Failure("no_plant", problem, "run `permitwork cmms init` first")
        user = {"id": username, "role": role}
        check_row(plants.own, "users", user, user)
        Writer(plants.own, cmms.now).add("users", user)

    await cmms.database.write(add)


async def schedule_ids(cmms: Cmms) -> list[str]:
    return [row["id"] for row in await cmms.in_plant(lambda plant: plant.rows("pm_schedules", [], ["id"]))]
