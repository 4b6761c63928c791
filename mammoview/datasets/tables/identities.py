"""Keeps people's names and birth dates out of all that is stored, whatever their columns are called."""

import hmac
import re
import secrets
from collections.abc import Collection, Sequence
from contextlib import suppress

from mammoview.core.paths import data_folder
from mammoview.datasets.cases import NO_PATIENT
from mammoview.datasets.wording import name_key

MOST_CATEGORIES = 20
_MOST_SITES = 100
_PERSONAL_TITLE = re.compile(
    r"(patient'?s?|pt)?(first|last|family|given|full|sur)?name|.*(birth(da(te|y)|year)?|ofbirth|dob)"
)
_DATE = re.compile(r"\d{1,4}([-/. ])\w{1,3}\1\d{2,4}([ T].*)?|(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d")
_DATE_OR_DAY_COUNT = re.compile(rf"{_DATE.pattern}|\d{{4,5}}")  # as spreadsheets store a date
_NAME = re.compile(r"\D*[^\W\d_]{2}\D*|.*[^\W\d_]{2}\d*[\s,^]+[^\W\d_]{2}.*")  # no digit, or two words
_FULL_NAME = re.compile(r"[^\W\d_]{2}[^\d_./\\]*[\s,^]+[^\W\d_]{2,}\d*")
_WORD = re.compile(r"[^\W\d_]*[^\W\d_a-f][^\W\d_]{2,}")  # not a piece of a hexadecimal number


def is_personal(title: str, values: Collection[str]) -> bool:
    """Whether a column is headed as names or birth dates are, or holds dates under any header."""
    key = name_key(title)
    date = _DATE_OR_DAY_COUNT if "dat" in key else _DATE
    return bool(_PERSONAL_TITLE.fullmatch(key)) or (bool(values) and all(map(date.fullmatch, values)))


def is_category(values: Collection[str], patients: int) -> bool:
    """Whether these distinct values are so few that each stands for several patients."""
    return len(values) <= max(min(MOST_CATEGORIES, patients / 2), min(_MOST_SITES, patients / 10))


def holds_full_names(cells: Collection[str]) -> bool:
    """Whether most distinct cells are written as `Jane Doe` and `DOE^JANE` are, and unlike `Left mass`."""
    distinct = set(cells) - {""}
    full = [cell for cell in distinct if (cell.istitle() or cell.isupper()) and _FULL_NAME.fullmatch(cell[:200])]
    return 2 * len(full) > len(distinct)


def names_among(title: str, ids: Collection[str]) -> list[str]:
    """The patient ids that are people's names, not codes."""
    ids = [one for one in ids if not one.startswith(NO_PATIENT)]
    words = {word for one in ids for word in _WORD.findall(one.casefold())}
    if is_personal(title, ids) or len(words) > max(3, len(ids) / 2):  # codes share their words
        return ids
    return [one for one in ids if _NAME.fullmatch(one[:200])]


def pseudonyms(names: Sequence[str]) -> dict[str, str]:
    """A number for each name: the same in all of this user's tables, and not to be recomputed without their key."""
    key = _users_key() if names else b""
    digests = (hmac.digest(key, " ".join(sorted(re.findall(r"\w+", n.casefold()))).encode(), "sha256") for n in names)
    return {name: f"#{int.from_bytes(digest[:6])}" for name, digest in zip(names, digests, strict=True)}


def _users_key() -> bytes:
    path = data_folder() / "pseudonyms.key"
    with suppress(FileExistsError), path.open("xb") as stream:
        path.chmod(0o600)
        stream.write(secrets.token_bytes(32))
    return path.read_bytes() or secrets.token_bytes(32)
