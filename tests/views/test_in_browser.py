"""Pasted queries, links, favourites and the style sheet, in the real Neo4j Browser."""

import json
import re

import pytest
from playwright.sync_api import expect

import chromium
from incgraph.views import browser

pytestmark = pytest.mark.tools


@pytest.fixture(scope="module")
def page(tab, endpoint):
    chromium.log_in(tab, endpoint)
    return tab


def drop(page, path):
    files = page.evaluate_handle(
        """([name, bytes]) => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([new Uint8Array(bytes)], name));
            return transfer;
        }""",
        [path.name, list(path.read_bytes())],
    )
    page.locator(".filedrop").dispatch_event("drop", {"dataTransfer": files})


def captions(frame, count):
    expect(frame.locator("g.node")).to_have_count(count)
    return {"".join(text.split()) for text in frame.locator("g.node").all_text_contents()}


def run_script(page, script):
    frame = chromium.run_query(page, script)
    expect(frame.locator("[title='Status: success']")).to_have_count(script.count(":param") + 1)


def test_one_paste_sets_the_parameters_and_runs(page, project, awkward):
    run_script(page, project.run("queries", "impact").out)
    run_script(page, project.run("queries", "find", "--param", f"names={json.dumps(awkward[1:])}").out)
    frame = chromium.run_query(
        page, "MATCH (file:File {graph: $graph}) WHERE file.path IN $names RETURN count(file) + ' found'"
    )
    expect(frame).to_contain_text(f'"{len(awkward) - 1} found"')


def test_dropped_favourites_run_and_the_style_captions_files_by_name(page, weather):
    weather.run("queries", "--export", weather.folder)
    drop(page, weather.folder / browser.STYLE)
    expect(page.get_by_test_id("frame").first).to_contain_text("node.Header")
    drop(page, weather.folder / browser.FAVOURITES)
    page.get_by_test_id("navigationFavorites").click()
    page.get_by_text(f"incgraph {weather.name}").click()
    listed = page.get_by_text(re.compile(r"^(\d\. Picture|Binaries: |Cuts: )"))
    expect(listed).to_have_count(9)
    assert ["Picture" in title for title in listed.all_inner_texts()] == [True] * 7 + [False] * 2
    page.get_by_text("Picture of cycles").click()
    frame = chromium.run_editor(page)
    assert captions(frame, 2) == {"sensor.h", "station.h"}
    expect(frame.locator("g.node circle.b-outline").first).to_have_attribute("fill", "#C5DCF7")


def test_long_names_and_namesakes_can_be_told_apart(page, project):
    names = ["NeonConvolution2dWorkload.cpp", "NeonConvolution2dWorkload.hpp", "write_batch_internal.h"]
    names += ["db/log.h", "net/log.h", "MMU_CONFIG_WARM_BOOT.h", "string_piece.h", "memory_map.hpp"]
    project.load(*(f"{names[0]} -> {name}" for name in names[1:]))
    project.run("queries", "--export", project.folder)
    drop(page, project.folder / browser.STYLE)
    expect(page.get_by_test_id("frame").first).to_contain_text("node.Header")
    frame = chromium.run_query(page, project.run("queries", "picture-overview", "--inline").out)
    assert captions(frame, len(names)) == set(names)


def test_a_path_that_the_graph_lacks_shows_in_the_result(page, project):
    project.load("main.c -> net/socket.h")
    statement = project.run("queries", "picture-impact", "--inline").out.replace("net/socket.h", "socket.h")
    expect(chromium.run_query(page, statement)).to_contain_text(
        "no file socket.h. Did you mean net/socket.h?"
    )


def test_the_setting_that_a_picture_names_leaves_only_its_own_arrows(page, project):
    project.load("main.c -> a.h", "main.c -> b.h", "a.h -> b.h", "a.h -> end.h", "b.h -> end.h")
    statement = project.run("queries", "picture-why", "--inline", "--param", "end=end.h").out
    frame = chromium.run_query(page, statement)
    expect(frame.locator("g.relationship")).to_have_count(5)
    frame.get_by_test_id("cypherFrameSidebarTable").click()
    expect(frame).to_contain_text('Connect result nodes" is off')
    page.get_by_test_id("navigationSettings").click()
    page.get_by_label("Connect result nodes").uncheck()
    frame = chromium.run_query(page, statement)
    frame.get_by_test_id("cypherFrameSidebarVisualization").click()
    expect(frame.locator("g.relationship")).to_have_count(4)


def test_a_link_fills_the_editor_with_a_query_that_draws(page, project):
    project.load("main.c -> a#&+%41.h", "other.c -> b.h")
    outcome = project.run("browse", "picture-impact", "--param", "path=a#&+%41.h", "--no-open")
    page.goto(outcome.out.splitlines()[0])
    expect(page.get_by_test_id("activeEditor")).to_contain_text("Picture")
    expect(page.get_by_test_id("frame").first).to_contain_text(":play start")
    assert captions(chromium.run_editor(page), 2) == {"main.c", "a#&+%41.h"}
