"""Neo4j Browser, as the managed server serves it."""

import neo4j
import pytest
from playwright.sync_api import expect

import chromium

pytestmark = pytest.mark.tools


@pytest.fixture
def three_nodes(endpoint):
    with neo4j.GraphDatabase.driver(endpoint.uri, auth=(endpoint.username, endpoint.password)) as driver:
        driver.execute_query(
            "CREATE (:Drawn {name: 'main.c'})-[:USES]->(:Drawn {name: 'a.h'})-[:USES]->(:Drawn {name: 'b.h'})"
        )
        yield
        driver.execute_query("MATCH (node:Drawn) DETACH DELETE node")


def test_browser_logs_in_and_draws_a_result_without_calling_third_parties(endpoint, three_nodes):
    with chromium.open_page() as page:
        failed = []
        page.on("requestfailed", lambda request: failed.append((request.url, request.failure)))
        chromium.log_in(page, endpoint)
        chromium.run_query(page, ":param name => 'main.c'")
        frame = chromium.run_query(page, "MATCH route = (:Drawn {name: $name})-[*2]->()\nRETURN route")

        expect(frame.locator("g.node")).to_have_count(3)
        captions = {text.strip() for text in frame.locator("g.node").all_text_contents()}
        assert captions == {"main.c", "a.h", "b.h"}
        expect(frame.locator("g.relationship")).to_have_count(2)

    # This Chromium resolves no names, so a request that the page's policy let out would fail otherwise.
    assert {failure for url, failure in failed if "//127.0.0.1:" not in url} == {"csp"}
