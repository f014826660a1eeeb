"""An engine built in stages. Their code is in the prose, and each is checked as a student's is."""

import re
from runpy import run_path

from demos.course import teach_script
from demos.report import Report
from viz import check_file, draw


def stages(answers: list[str]) -> list[str]:
    """The whole file after each answer. A method replaces any earlier one of its name."""
    methods: dict[str, str] = {}
    files = []
    for answer in answers:
        for method in re.finditer(r"(?ms)^    def (\w+).*?(?=^    def |\Z)", answer):
            methods[method[1]] = method[0].rstrip()
        files.append("import math\n\n\nclass Value:\n" + "\n\n".join(methods.values()) + "\n")
    return files


def run(report: Report, seed: int = 0) -> None:
    starter = report.prose.code("python")[0]
    _, *files = stages([starter, *report.prose.code("python answer")])
    paths = [report.save(code, f"stage{number}.py") for number, code in enumerate(files, 1)]
    checks = [check_file(path) for path in paths]
    _, ordered, friendly, whole = checks
    faults = [[finding.kind for finding in check.findings] for check in checks]
    # The check wraps its lines for a terminal, and the page wraps them afresh.
    report.note(printed=[re.sub(r"(?m)^(.{85,}[^.])\n *(?=[a-z])", r"\1 ", str(c)) for c in checks])
    report.notice("hasty", faults[0][:1] == ["= for +="])
    a = run_path(str(paths[0]))["Value"](3.0)
    y = a + a
    y.backward()
    report.save(draw(y, names={"a": a, "y": y}, grads="stored"), "fault.svg")
    report.notice("ordered", faults[1] == ["plain number not wrapped"])
    report.notice("friendly", friendly.ok and friendly.score > ordered.score)
    report.notice("whole", whole.ok and whole.score == 12, lines=files[-1].count("\n"))


if __name__ == "__main__":
    teach_script("own-engine", run, __file__)
