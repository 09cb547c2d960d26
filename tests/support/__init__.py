"""What every test suite shares."""

from tests.support.waiting import eventually

__all__ = ["eventually"]
