import pytest

from incgraph.graph import costs


@pytest.fixture(scope="module")
def load_sample(database):
    """Stores an oracle's sample under a name. Odd seeds get their costs on first use, even ones at load."""

    def load(sample, seed, name):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(costs, "_CHEAP", 0)
            database.load_facts(sample.facts(), graph=name, costs=seed % 2 == 0)
        return sample, database.graph(name)

    return load
