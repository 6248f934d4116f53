"""Moments as people write them, and as nbgrader stores them: in UTC, with no zone."""

import re
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from dateutil.parser import isoparse

from torchgrade.course import Course
from torchgrade.errors import UserError

EPOCH = datetime(1970, 1, 1)
MOMENT = re.compile(
    r"(?P<date>\d{4}-\d\d-\d\d)[ T]+(?P<time>\d\d:\d\d[\d:.]*) *"
    r"(?:(?P<offset>Z|[+-][\d:]+)|(?P<zone>[A-Za-z][\w/+-]*))?"
)


def parse_time(text: str, default_zone: tzinfo = UTC) -> datetime:
    """Only year-month-day is taken: in 03/04/2026 the month is anyone's guess."""
    if not (parts := MOMENT.fullmatch(text.strip())):
        raise UserError(f"{text.strip()[:60]!r} is not a time such as '2026-03-02 23:59 UTC'.")
    try:
        moment = isoparse(f"{parts['date']}T{parts['time']}{parts['offset'] or ''}")
        if moment.tzinfo is None:
            moment = moment.replace(tzinfo=_zone(parts["zone"]) if parts["zone"] else default_zone)
        return moment.astimezone(UTC).replace(tzinfo=None)
    except (ValueError, OverflowError) as error:
        raise UserError(f"{parts[0][:60]!r} is not a time: {error}.") from error


def course_zone(course: Course) -> tzinfo:
    return _zone(course.config.Exchange.get("timezone", "UTC"))


def show_time(moment: datetime, zone: tzinfo) -> str:
    return f"{moment.replace(tzinfo=UTC).astimezone(zone):%Y-%m-%d %H:%M %Z}"


def to_column(value: datetime | timedelta | None) -> str | None:
    """SQLAlchemy's SQLite form, in which an interval is that long after 1970."""
    moment = EPOCH + value if isinstance(value, timedelta) else value
    return moment.isoformat(" ", "microseconds") if moment else None


def time_from_column(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None


def interval_from_column(text: str | None) -> timedelta:
    return (time_from_column(text) or EPOCH) - EPOCH


def _zone(name: str) -> tzinfo:
    try:
        return UTC if name == "UTC" else ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise UserError(f"No time zone is called {name!r}. Use one like Europe/Berlin.") from error
