"""Reading a report as its reader would."""

from base64 import b64decode
from xml.etree import ElementTree

from bs4 import BeautifulSoup

PANEL = "_<script>alert('$x^$')</script>"
COHORT = "it's {{ 7*7 }} $\\bad$ é"
STRATUM = "</svg>&$a_$ 北"
MARKER = "=<img src=x onerror=f()>$\\q$"


def read(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


def words(element):
    return " ".join(element.get_text(" ").split())


def card(page, panel):
    [found] = [each for each in page.select("article.panel") if each.h3.get_text() == panel]
    return found


def exhibit(page, title):
    return next(each for each in page.select("figure") if title in words(each.figcaption))


def table(page, title):
    return [[words(cell) for cell in line.find_all(["th", "td"])] for line in exhibit(page, title).select("tbody tr")]


def svg_texts(svg):
    return [text.text for text in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def drawn_texts(element):
    return [text for image in element.select("img") for text in svg_texts(b64decode(image["src"].split(",")[1]))]
