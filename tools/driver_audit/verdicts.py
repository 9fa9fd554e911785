"""The verdicts, and the record of the code on which they were given."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import tomllib

from cinder_backup_status import fit
from driver_audit.survey import Survey

VERDICTS = Path(__file__).with_name("verdicts.toml")
RECORD = Path(__file__).with_name("record.json")
Hold = Literal["nothing", "size", "volume", "unused"]


class DriverVerdict(NamedTuple):
    product: str
    classes: Sequence[str]
    before_copy: Hold
    over_clone: Hold
    over_snapshot: Hold
    why: str
    bases: Sequence[str] = ()

    @property
    def holds(self) -> tuple[Hold, Hold, Hold]:
        return self.before_copy, self.over_clone, self.over_snapshot


class FindingVerdict(NamedTuple):
    verdict: str
    functions: dict[str, list[str]]  # by module or class

    @property
    def names(self) -> list[str]:
        return [f"{place}{'.' if ':' in place else ':'}{name}" for place, own in self.functions.items() for name in own]


class Verdicts(NamedTuple):
    drivers: list[DriverVerdict]
    findings: list[FindingVerdict]

    @classmethod
    def load(cls) -> Verdicts:
        data = tomllib.loads(VERDICTS.read_text())
        return cls([DriverVerdict(**one) for one in data["driver"]], [FindingVerdict(**one) for one in data["finding"]])

    def by_class(self) -> dict[str, DriverVerdict]:
        return {name: verdict for verdict in self.drivers for name in (*verdict.classes, *verdict.bases)}

    def by_function(self) -> dict[str, FindingVerdict]:
        return {name: verdict for verdict in self.findings for name in verdict.names}


class Record(NamedTuple):
    """Each value has a word for each release: a digest or a fingerprint, or a dash where the release lacks it."""

    releases: list[str]
    drivers: dict[str, str]
    relied_on: dict[str, str]
    findings: dict[str, str]

    @classmethod
    def load(cls) -> Record:
        return cls(**json.loads(RECORD.read_text()))

    @classmethod
    def of(cls, surveys: list[Survey]) -> Record:
        def across(names: set[str], values: list[dict[str, str]]) -> dict[str, str]:
            return {name: " ".join(each.get(name, fit.ABSENT) for each in values) for name in sorted(names)}

        fingerprints = [each.fingerprints for each in surveys]
        return cls(
            [each.release for each in surveys],
            across({name for each in surveys for name in each.drivers}, [each.drivers for each in surveys]),
            across({name for each in surveys for names in each.relied_on.values() for name in names}, fingerprints),
            across({name for each in surveys for name in each.findings}, fingerprints),
        )

    def save(self) -> None:
        RECORD.write_text(json.dumps(self._asdict(), indent=0) + "\n")

    def releases_with(self, driver: str) -> list[str]:
        return [release for release, word in zip(self.releases, self.drivers[driver].split()) if word != fit.ABSENT]


def unjudged(survey: Survey, verdicts: Verdicts) -> Iterator[str]:
    for driver in sorted(survey.drivers.keys() - verdicts.by_class().keys()):
        yield f"The driver {driver} has no verdict."
    for name in sorted(survey.findings.keys() - verdicts.by_function().keys()):
        yield f"{name} has no verdict: {'; '.join(survey.findings[name])}"


def changed(survey: Survey, record: Record) -> Iterator[str]:
    def differs(name: str, recorded: dict[str, str]) -> bool:
        return survey.fingerprints[name] not in recorded.get(name, "").split()

    for driver, digest in survey.drivers.items():
        if digest not in record.drivers.get(driver, "").split():
            names = sorted(name for name in survey.relied_on[driver] if differs(name, record.relied_on))
            yield f"The driver {driver} has changed since its verdict, in {', '.join(names) or 'a helper or a base'}."
    for name, uses in survey.findings.items():
        if differs(name, record.findings):
            yield f"{name} has changed since its verdict: {'; '.join(uses)}"
