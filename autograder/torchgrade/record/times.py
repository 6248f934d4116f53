"""Moments as people write them, and as nbgrader stores them: in UTC, with no zone."""

import re
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from dateutil.parser import isoparse

from torchgrade.course import Course
from torchgrade.errors import UserError

EPOCH = datetime(1970, 1, 1)
MOMENT = re.compile(
    r"(?P<date>\d{4}-\d\d-\d\d)[ T]+(?P<hour>\d\d?)(?P<rest>:\d\d[\d:.]*) *"
    r"(?:(?P<offset>Z|[+-][\d:]+)|(?P<zone>[A-Za-z][\w/+-]*))?"
)


def parse_time(text: str, course_zone: tzinfo = UTC) -> datetime:
    """Only year-month-day is taken: in 03/04/2026 the month is anyone's guess."""
    if not (parts := MOMENT.fullmatch(text.strip())):
        raise UserError(f"{text.strip()[:60]!r} is not a time such as '2026-03-02 23:59 UTC'.")
    try:
        moment = isoparse(
            f"{parts['date']}T{parts['hour']:0>2}{parts['rest']}{parts['offset'] or ''}"
        )
        if moment.tzinfo is None:
            moment = _in_zone(moment, parts["zone"], course_zone)
        return moment.astimezone(UTC).replace(tzinfo=None)
    except (ValueError, OverflowError) as error:
        raise UserError(f"{parts[0][:60]!r} is not a time: {error}.") from error


def read_timestamp(content: bytes, course_zone: tzinfo) -> datetime | None:
    """The time in one of nbgrader's `timestamp.txt` files."""
    text = content.decode("utf-8-sig", "replace").strip()
    return parse_time(text, course_zone) if text else None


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


def _in_zone(moment: datetime, name: str | None, course_zone: tzinfo) -> datetime:
    """The exchange writes abbreviations, such as PDT, that only the course's zone can explain."""
    for fold in (0, 1):
        local = moment.replace(tzinfo=course_zone, fold=fold)
        if name is None or name == local.tzname():
            return local
    return moment.replace(tzinfo=_zone(str(name)))


def _zone(name: str) -> tzinfo:
    try:
        return UTC if name == "UTC" else ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise UserError(f"No time zone is called {name!r}. Use one like Europe/Berlin.") from error
