"""What a kernel may know of our environment."""

import os
import re

SECRETS = ("ANTHROPIC_", "NBPILOT_", "JUPYTER_TOKEN", "JUPYTERHUB_API_TOKEN", "JPY_API_TOKEN")
# A URL that may hold a token; and a plotting backend of the caller's, which would swallow figures.
_WITHHELD = (*SECRETS, "BACKEND_BASE_URL", "MPLBACKEND")
_SHORTEST_KEY = 12
_PASSWORD_NAME = re.compile(
    r"(?i)PG(SSL)?PASS|(MYSQL|MARIADB|POSTGRES|DB|DATABASE)\w*_(PASS|PWD)|DBPASS"
)
_URL_WITH_PASSWORD = re.compile(
    r"(?i)(postgres|mysql|mariadb)[\w+]*://(\S*:\S*@|\S*[?&]\w*(password|passwd|pwd)=)"
)


def environment() -> dict[str, str]:
    """Ours without the keys, tokens and passwords, under their own names or any other."""
    keys = [
        value
        for name, value in os.environ.items()
        if (name.startswith(SECRETS) and name.endswith(("KEY", "TOKEN")))
        or _PASSWORD_NAME.match(name)
        if len(value) >= _SHORTEST_KEY
    ]
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(_WITHHELD) and not any(key in value for key in keys)
        if not _PASSWORD_NAME.match(name) and not _URL_WITH_PASSWORD.search(value)
    }
