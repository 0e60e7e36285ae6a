"""What a biologist takes from a report: findings, figures, a table and a paragraph."""

import itertools
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import TextToPath
from playwright.sync_api import expect

from grnray.inputs.prepare import prepare
from grnray.inputs.readers.read import read
from grnray.settings.data import DataSettings
from tests.report.browser import names_drawn, node, saved, search, traces, visit
from tests.report.networks import make_network, make_stresses

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def network():
    return make_stresses()


@pytest.fixture(scope="module")
def called(network):
    """The symbols of each condition's drivers."""
    tables = {name: network.drivers(condition=name) for name in ("cold", "heat", "salt")}
    return {name: set(table.query("q < 0.05").regulator_symbol) for name, table in tables.items()}


@pytest.fixture(scope="module")
def file(network, tmp_path_factory):
    file = tmp_path_factory.mktemp("findings") / "report.html"
    network.report(file)
    return file


@pytest.fixture(scope="module")
def opened(browser, file):
    with visit(browser, file) as page:
        yield page


@pytest.fixture
def page(opened):
    opened.click("#reset")
    return opened


@pytest.fixture(scope="module")
def phone(browser, file):
    with visit(browser, file, width=390, has_touch=True, is_mobile=True) as page:
        yield page


def choose_driver(page, condition, name):
    page.select_option("#view", condition)
    page.locator("#drivers-verdict").get_by_text(name, exact=True).click()


def test_the_top_says_what_was_found_and_defines_its_words(page, network, called):
    edges = network.cut()
    for kind, own in [("known", edges[edges.in_prior]), ("new", edges[~edges.in_prior])]:
        expect(page.locator(f"#found-{kind}")).to_have_text(
            f"{len(own)} {kind} edges About {1 - own.confidence.mean():.0%} expected to be false"
        )
    drivers = set().union(*called.values())
    expect(page.locator("#found-drivers")).to_contain_text(f"{len(drivers)} drivers")
    expect(page.locator("#prior")).to_contain_text("A prior was used, with 808 edges")
    text = page.inner_text("main")
    assert text.index("prior") == text.index("prior is a list of edges that were known")
    assert text.index("q is the share of false calls") < text.index("q = ")
    assert "A driver is not shown to be a cause" in text
    assert "hub_prior" in page.text_content("main") and "hub_prior" not in text


def test_the_methods_can_be_copied(page):
    page.click("#copy-methods")
    expect(page.locator("#copy-methods")).to_have_text("Copied")
    page.focus("#search")
    page.keyboard.press("ControlOrMeta+v")
    for words in (
        "grnray 0.1.0 (default preset, seed 0) from 9 time series, with 70 candidate regulators",
        "808 edges among these genes, and is from [fill in the source of your prior]",
        "at most 20% gave 844 edges (808 known and 36 new)",
        "doi:10.3390/ijms19103178",
        "Liu J, Chi Y",
    ):
        assert words in page.input_value("#search")


def test_a_drivers_targets_can_be_sorted_and_saved(page, network):
    choose_driver(page, "heat", "sigK")
    expect(page.locator("#targets-tally")).to_have_text("11 known and 3 new")
    page.click("#all-targets")
    edges = network.cut().query("regulator_symbol == 'sigK'")
    for heading, column, rising in [
        ("Across mutants", "evidence_coresponse", False),
        ("Linear model", "evidence_screen", False),
        ("Linear model", "evidence_screen", True),
    ]:
        page.locator("#driver-targets").get_by_text(heading).click()
        edges = edges.sort_values(column, ascending=rising)
        shown = page.locator("#driver-targets td:first-child").all_inner_texts()
        assert [name.split()[0] for name in shown] == edges.target_symbol.tolist()
    with page.expect_download() as download:
        page.click("#save-targets")
    table = pd.read_csv(download.value.path())
    assert table.target.tolist() == edges.target.tolist() and "'=1+1" in set(table.target_symbol)
    assert table.kind.tolist() == np.where(edges.in_prior, "known", "new").tolist()
    for column in ("sign", "confidence", "evidence_screen", "evidence_hunch"):
        np.testing.assert_allclose(table[column], edges[column], atol=0.0051)
    assert ((table.change > 1.5) == (table.kind == "known")).all()


def test_the_overview_folds_each_regulon_until_it_is_opened(page, network):
    edges, names = network.cut(), names_drawn(page)
    assert len(names) == 40 and set(names) <= set(edges.regulator_symbol)
    between = edges[edges.regulator_symbol.isin(names) & edges.target_symbol.isin(names)]
    assert page.locator("#graph .edge").count() == len(between) > 5
    expect(page.locator("#shown")).to_contain_text("40 of the 70 regulators")
    expect(node(page, "sigE").locator(".tally")).to_have_text("117")
    node(page, "sigE").click()
    assert names_drawn(page)[41:] == edges[edges.regulator_symbol == "sigE"].target.tolist()
    page.click("#graph >> text=Fold")
    assert names_drawn(page) == names
    page.click("#toggle-regulon")
    expect(page.locator("#graph .regulon")).to_contain_text("its 117 targets")


def test_a_saved_network_is_legible_in_any_program_from_any_window(page, phone):
    sources = []
    for window in (page, phone):
        window.click("#reset")
        node(window, "sigK").click()
        sources.append(saved(window, window.get_by_label("Save the network as SVG"))[2])
    assert sources[0] == sources[1] and "style" not in sources[0]
    root, boxes = ElementTree.fromstring(sources[0]), {}
    for text in root.iterfind(".//*[@class='name']"):
        x, y, size = (float(text.get(name)) for name in ("x", "y", "font-size"))
        font = FontProperties(
            family="DejaVu Sans", weight=text.get("font-weight"), size=size
        )  # a wide one
        half = TextToPath().get_text_width_height_descent(text.text, font, False)[0] / 2
        assert size >= 12 and half < x < float(root.get("width")) - half
        boxes[x, y, half] = text.text
    assert len(boxes) == 40 + 1 + 14 and {"sigE", "sigK", "sigG"} <= set(boxes.values())
    for (x, y, half), (other_x, other_y, other_half) in itertools.combinations(boxes, 2):
        assert abs(x - other_x) > half + other_half or abs(y - other_y) > 20
    with page.expect_download() as download:
        page.get_by_label("Save the network as PNG").click()
    assert download.value.path().read_bytes().startswith(b"\x89PNG")


def test_a_click_on_a_name_chooses_that_gene(page):
    for name in names_drawn(page)[::8]:
        label = node(page, name).locator(".name")
        label.click(position={"x": 1, "y": 6})
        expect(page.locator("#gene-name")).to_have_text(re.compile(f"^{name}"))


def test_on_a_phone_a_search_shows_its_gene_and_a_swipe_scrolls(phone):
    phone.click("#reset")
    phone.locator("#network").evaluate("heading => heading.scrollIntoView()")
    search(phone, "sigG")
    expect(phone.locator("#gene-name")).to_have_text("sigG BSU00020")
    expect(phone.locator("#regulators")).to_be_in_viewport(ratio=1)
    expect(phone.locator("#graph .gene:has([fill='#ffc83d']) .name")).to_have_text("sigG")
    touch = phone.context.new_cdp_session(phone)
    for chart in ("#graph", "#regulon"):
        start = phone.locator(chart).evaluate("chart => (chart.scrollIntoView(), scrollY)")
        phone.evaluate("new Promise(on => requestAnimationFrame(() => requestAnimationFrame(on)))")
        for kind, y in [("touchStart", 300), ("touchMove", 250), ("touchMove", 150)]:
            touch.send(
                "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": 200, "y": y}]}
            )
        phone.wait_for_function(f"() => scrollY > {start + 50}")
        touch.send("Input.dispatchTouchEvent", {"type": "touchCancel", "touchPoints": []})


def test_around_a_gene_names_its_cut_and_draws_regulators_as_such(page):
    search(page, "sigE")
    page.click("#show-around")
    expect(page.locator("#shown")).to_contain_text("its 2 regulators and 24 of its 117 targets")
    search(page, "ihfA")
    for name in ("sigE", "sigK"):  # its targets
        expect(node(page, name)).to_have_class("gene regulator")
    assert page.locator("#graph .gene.target").count() == 10


@pytest.mark.parametrize(("name", "why"), [("yflat", "set aside"), ("nothing", "has no gene")])
def test_there_is_no_network_around_a_gene_without_a_model(page, name, why):
    search(page, "sigE")
    page.click("#show-around")
    search(page, name)
    assert names_drawn(page) == []
    page.click("#show-overview")
    page.click("#show-around")
    assert names_drawn(page) == []
    expect(page.locator("#set-aside")).to_contain_text(why)
    expect(page.locator("#gene-details")).to_be_hidden()


def test_a_regulator_lists_all_its_selected_targets(page):
    search(page, "sigK")
    expect(page.locator("#targets tbody tr")).to_have_count(14)
    expect(page.locator("#targets tr.selected")).to_have_count(14)
    page.click("#targets >> text=Show 20 more")
    expect(page.locator("#targets tbody tr")).to_have_count(34)


@pytest.mark.parametrize("text", ["sigK (BSU00010)", "sigk  BSU00010", "BSU00010 (sigK)"])
def test_both_names_together_are_found(page, text):
    page.fill("#search", text)
    expect(page.locator("#gene-name")).to_have_text("sigK BSU00010")


def test_the_comparison_has_every_driver_of_one_condition(page, called):
    everywhere = pd.Series([name for names in called.values() for name in names]).value_counts()
    particular = set(everywhere.index[everywhere == 1])
    drawn = page.locator("#comparison .xtick").all_text_contents()
    assert set(drawn) == set(everywhere.index) and set(drawn[: len(particular)]) == particular
    assert 18 < len(particular) < len(drawn)
    expect(page.locator("#comparison-note")).to_contain_text(f"which {len(particular)} particular")


def test_every_driver_is_counted_and_can_be_reached(page, called):
    choose_driver(page, "heat", "sigK")
    total, rows = len(called["heat"]), page.locator("#cascade .annotation tspan[style*=bold]")
    assert total >= 20
    expect(page.locator("#drivers-verdict")).to_contain_text(f"heat: {total} drivers.")
    assert set(page.locator("#drivers-verdict button").all_inner_texts()) == called["heat"]
    expect(page.locator("#cascade-note")).to_contain_text(f"14 of the {total} drivers")
    weak = min(called["heat"] - set(rows.all_text_contents()))
    choose_driver(page, "heat", weak)
    expect(rows).to_have_count(15)
    expect(page.locator("#targets-title")).to_contain_text(weak)
    page.click("#all-drivers")
    expect(rows).to_have_count(total)
    page.click("#all-drivers")


def test_regulators_that_cannot_be_told_apart_are_marked_in_the_figure(page):
    page.select_option("#view", "heat")
    texts = saved(page, page.get_by_label("Save the cascade as SVG"))[1]
    assert sorted(text for text in texts if re.fullmatch(r"≈ \w+", text)) == ["≈ ihfA", "≈ ihfB"]
    assert "can't tell the two apart" in " ".join(texts)


def test_a_contrast_draws_the_difference_and_explains_its_reference(page, network):
    choose_driver(page, "heat against cold", "BSU00300")  # it falls in cold
    course = network.drivers(condition="heat", against="cold", by_time=True)
    (line,) = (one for one in traces(page, "#regulon") if one.get("name"))
    assert line["y"] == pytest.approx(course.query("regulator == 'BSU00300'").change, abs=0.01)
    assert line["y"][-1] > 1.5
    expect(page.locator("#reference")).to_contain_text(
        "cold is the reference because it comes first in the data"
    )


def test_a_driver_is_chosen_by_its_name_and_stays_chosen(page):
    choose_driver(page, "heat", "sigK")
    page.locator("#cascade .annotation", has_text=re.compile("^sigG")).locator("rect.bg").click()
    for condition in ("heat", "cold", "salt against cold", "heat"):
        page.select_option("#view", condition)
        expect(page.locator("#driver option:checked")).to_have_text("sigG (BSU00020)")
        expect(page.locator("#driver-facts")).to_contain_text("sigG")
        assert traces(page, "#regulon")


def test_a_hidden_regulator_has_its_course_its_targets_and_its_match(page, network):
    card = page.locator("#hidden figure")
    expect(card).to_contain_text("Best match in the prior: sigK")
    targets = [text[2:] for text in card.locator(".genes button").all_inner_texts()]
    assert targets == network.hidden_targets.target_symbol.tolist()
    drawn = np.concatenate([one["y"] for one in traces(page, "#hidden1")])
    np.testing.assert_allclose(drawn, network.hidden_courses.hidden1, atol=0.01)
    card.get_by_text("→ sigG").click()
    expect(page.locator("#gene-name")).to_have_text("sigG BSU00020")


def test_a_target_without_a_pareto_front_says_so(page):
    fronts = page.locator("#searches figure").last
    search(page, "sigG")
    expect(fronts).to_contain_text("sigG (BSU00020) has none here")
    search(page, "sigK")
    expect(fronts).not_to_contain_text("has none")


def test_cells_are_counted_and_the_console_is_clean_in_a_window_without_width(show):
    """`visit` fails on any message of the console."""
    rng, settings = np.random.default_rng(0), DataSettings()
    order = pd.DataFrame({"pseudotime": rng.random(300)}, [f"cell{n}" for n in range(300)])
    rates = 20 * np.exp(np.outer([-2, -1, 1, 2, 0.5, -0.5], order.pseudotime))
    cells = pd.DataFrame(rng.poisson(rates), list("ABCDEF"), order.index)
    study = prepare(read(cells, None, settings, pseudotime=order), settings, to_infer=False)
    made = make_network(study.genes, series=1, times=len(study.observations.times))
    with show(replace(made, study=study), width=1) as page:
        page.set_viewport_size({"width": 1200, "height": 900})
        expect(page.locator("header")).to_contain_text("6 genes, 300 cells along 1 lineage")
        expect(page.locator("#regulon .xtitle")).to_have_text("Pseudotime")
        assert "Pseudotime" in page.locator("#courses .annotation").all_text_contents()
        assert not re.search(r"\bTime\b|time series", page.inner_text("main"))
