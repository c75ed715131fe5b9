"""What pyproject.toml cannot say: packages found in two folders."""

from setuptools import find_namespace_packages, setup

NOT_PACKAGES = ["*__pycache__", "*.egg-info"]

setup(
    packages=[
        *find_namespace_packages("loader", exclude=NOT_PACKAGES),
        "incgraph.queries",
        *(f"incgraph.queries.{name}" for name in find_namespace_packages("queries", exclude=NOT_PACKAGES)),
    ],
)
