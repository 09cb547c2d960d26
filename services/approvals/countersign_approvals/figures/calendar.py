"""The shop's days."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Self
from zoneinfo import ZoneInfo

from countersign_contracts.figures import Period


@dataclass(frozen=True)
class Days:
    first: date
    count: int
    zone: str

    @classmethod
    def up_to(cls, moment: datetime, count: int, zone: str) -> Self:
        today = moment.astimezone(ZoneInfo(zone)).date()
        return cls(today - timedelta(days=count - 1), count, zone)

    @property
    def dates(self) -> list[date]:
        return [self.first + timedelta(days=n) for n in range(self.count)]

    @property
    def period(self) -> Period:
        dates = (*self.dates, self.first + timedelta(days=self.count))
        zone = ZoneInfo(self.zone)
        return Period(midnights=tuple(datetime.combine(day, time.min, zone) for day in dates))
