"""The pytest plugin: gives each audit its `evidence`, checks the verdict, and writes the review."""

import inspect
import json
import os
import re
from collections.abc import Generator, Sequence
from pathlib import Path
from typing import Any

import pytest

from physaudit.errors import InputError
from physaudit.review.claims import NOT_RUN, Claim, claim_of
from physaudit.review.evidence import Evidence
from physaudit.review.pages import Entry, Topic, review_files
from physaudit.review.writing import write_report

_EVIDENCE = pytest.StashKey[Evidence]()


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("physaudit").addoption
    add("--out", metavar="DIR", help="where the review goes (default: reports)")
    add("--data-dir", metavar="DIR", help="a copy of the recordings; or set PHYSAUDIT_DATA")
    add("--full", action="store_true", help="also run the long campaigns")
    add("--jobs", type=int, default=min(os.cpu_count() or 1, 4), help="processes for campaigns")
    add("--where", metavar="FILE", help="write the path of the review to this file")


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(Review(config))


@pytest.fixture
def evidence(request: pytest.FixtureRequest) -> Evidence:
    """Where an audit records what it finds."""
    if _EVIDENCE not in request.node.stash:
        pytest.fail("a test that takes `evidence` needs a @claim")
    found: Evidence = request.node.stash[_EVIDENCE]
    return found


class Review:
    """Gathers the outcomes of one pytest run."""

    def __init__(self, config: pytest.Config) -> None:
        self.option = config.option
        self.root = config.rootpath
        self.audits: dict[str, pytest.Function] = {}
        self.entries: dict[str, Entry] = {}
        self.modules: dict[Path, Any] = {}
        self.lines: list[str] = []

    def pytest_pycollect_makeitem(self, collector: pytest.Collector) -> None:
        if isinstance(collector, pytest.Module):
            self.modules[collector.path] = collector.obj

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        for item in list(items):
            claim = claim_of(item.function) if isinstance(item, pytest.Function) else None
            if claim is None:
                continue
            assert isinstance(item, pytest.Function)
            if claim.long and not self.option.full:
                items.remove(item)
            elif self.audits.setdefault(claim.id, item) is not item:
                raise pytest.UsageError(f"two audits have the id {claim.id}")
            item.extra_keyword_matches.add(claim.id)
            item.stash[_EVIDENCE] = Evidence(claim, self.option.data_dir, self.option.jobs)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        __tracebackhide__ = True
        yield
        found = item.stash.get(_EVIDENCE, None)
        if found and found.verdict != found.claim.expect:
            established = found.verdict or "no verdict"
            pytest.fail(f"the evidence gives {established}, not {found.claim.expect}", False)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, Any]:
        report = yield
        found = item.stash.get(_EVIDENCE, None)
        if found and (report.when == "call" or not report.passed):
            command = f"pytest {item.path.parent.name}/ -k {found.claim.id}"
            entry = Entry(found, NOT_RUN, command + " --full" * found.claim.long)
            if report.passed and found.verdict:
                entry.verdict = found.verdict
            elif report.skipped and isinstance(report.longrepr, tuple):
                entry.excuse = report.longrepr[2].removeprefix("Skipped: ")
            else:
                entry.excuse = "The audit failed, so nothing is established."
            self.entries[found.claim.id] = entry
        return report

    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        if hasattr(session.config, "workerinput") or self.option.collectonly:
            return
        if exitstatus not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED) or not self.entries:
            self.lines.append("No review was written: no audit ran to its end in this process.")
            return
        try:
            for long in sorted(
                {e.evidence.claim.long for e in self.entries.values()}, reverse=True
            ):
                self._write(long, failed=exitstatus != pytest.ExitCode.OK)
        except (InputError, OSError) as error:
            self.lines.append(f"No review was written: {error}")
            session.exitstatus = pytest.ExitCode.USAGE_ERROR

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        for line in self.lines:
            terminalreporter.write_line(line, bold=True)

    def _write(self, long: bool, failed: bool) -> None:
        entries = [entry for entry in self.entries.values() if entry.evidence.claim.long == long]
        declared, all_collected = self._declared()
        shortfall = ""
        if failed:
            shortfall = "some audits failed."
        elif not all_collected or len(entries) < sum(claim.long == long for claim in declared):
            shortfall = "only some of the audits were run."
        elif any(entry.evidence.lacks_data for entry in entries):
            shortfall = "it was made without the real recordings. Run `physaudit data fetch`."
        elif any(entry.verdict == NOT_RUN for entry in entries):
            shortfall = "some audits were skipped."

        base = Path(self.option.out or self.root / "reports")
        folder = base / "full" if long else base
        if shortfall and (not self.option.out or _holds_whole_review(folder)):
            folder = base / "local" / folder.relative_to(base)
        footnote = ""
        if not long and any(claim.long for claim in declared):
            place = "[full/](full/README.md)" if _holds_whole_review(folder / "full") else "`full/`"
            footnote = f"The long campaigns, which `--full` runs, have their own review in {place}."
        index = write_report(folder, review_files(self._topics(entries), shortfall, footnote))
        self.lines.append(f"Review: {index}" + (f" (not whole: {shortfall})" if shortfall else ""))
        if self.option.where:
            Path(self.option.where).write_text(str(folder), encoding="utf-8")

    def _declared(self) -> tuple[list[Claim], bool]:
        """The claims in the collected modules, and whether every module beside those was seen."""
        found = [
            claim_of(test) for module in self.modules.values() for test in vars(module).values()
        ]
        folders = {audit.path.parent for audit in self.audits.values()}
        files = {path for folder in folders for path in folder.glob("test_*.py")}
        return list(dict.fromkeys(filter(None, found))), files <= self.modules.keys()

    def _topics(self, entries: Sequence[Entry]) -> list[Topic]:
        topics: dict[Path, Topic] = {}
        order = list(self.audits)
        for entry in sorted(entries, key=lambda entry: order.index(entry.evidence.claim.id)):
            audit = self.audits[entry.evidence.claim.id]
            name = re.sub(r"^test_(\d+_)?", "", audit.path.stem).replace("_", "-")
            title, _, introduction = (inspect.getdoc(audit.module) or name).partition("\n")
            topic = Topic(name, title.rstrip("."), introduction.strip())
            topics.setdefault(audit.path, topic).entries.append(entry)
        return list(topics.values())


def _holds_whole_review(folder: Path) -> bool:
    try:
        return json.loads((folder / "claims.json").read_bytes())["complete"] is True
    except (OSError, ValueError, LookupError, TypeError):
        return False
