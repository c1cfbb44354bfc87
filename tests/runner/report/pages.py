"""What the tests of the report in a browser share."""

import csv
import io
import xml.etree.ElementTree as xml

from browser import Browser
from studies import StudyTest

SVG = "{http://www.w3.org/2000/svg}"
DELAY = "#Results [data-name='Queue.delay:mean']"
FLOW = "[data-name='Ring.pump[0].flow:vector']"
SWEEP = """\
network = Queue
repeat = 3
compare = $backlog
record-csv-results = true
*.load = ${load=0.2, 0.4, 0.6}
*.backlog = ${backlog=0, 5}
*.customers = 40
**.result-recording-modes = +vector,+histogram
"""


class PageTest(StudyTest):
    @classmethod
    def setUpClass(cls):
        cls.page = Browser()
        cls.addClassCleanup(cls.page.close)

    def tearDown(self):
        problems, self.page.problems = self.page.problems, []
        self.assertEqual(problems, [])

    def show(self, ini, *arguments, width=1280, **options):
        self.study(ini, "--report", "report.html", *arguments, **options)
        self.page.open(self.folder / "report.html", width)

    def save_rows(self, card):
        return list(csv.DictReader(io.StringIO(self.page.save(card, "Save CSV"))))

    def save_texts(self, card):
        return [text.text for text in xml.fromstring(self.page.save(card, "Save SVG")).iter(SVG + "text")]

    def filter(self, text):
        self.page.select("nav input", f"(e.value = {text!r}, e.dispatchEvent(new Event('input')))")

    def list_visible(self, selector, value="e.textContent"):
        return [*filter(None, self.page.select(selector, f"e.checkVisibility() && {value}"))]
