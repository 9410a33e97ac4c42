"""What the tests say to the skills of `conftest.py`."""

from skillbook import Speaker

OWNER = Speaker("u1", "owner")
MEMBER = Speaker("u2", "member")

ROLL_BACK = "roll back the broken deploy"
ROLLBACK_BODY = "Redeploy the last good image."
MINUTES_BODY = "List decisions first."
INDEX_LINE = "write the minutes of a meeting"
NEW_SKILL = {"name": "release", "description": "Use when tagging a release", "body": "Sign it."}
