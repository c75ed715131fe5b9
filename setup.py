"""What pyproject.toml cannot say: packages found in two folders, and an extension that may fail to build."""

from setuptools import Extension, find_namespace_packages, setup

NOT_PACKAGES = ["*__pycache__", "*.egg-info"]
NATIVE = "incgraph.preprocess.interpreter.native_machine"

setup(
    packages=[
        *find_namespace_packages("loader", exclude=NOT_PACKAGES),
        "incgraph.queries",
        *(f"incgraph.queries.{name}" for name in find_namespace_packages("queries", exclude=NOT_PACKAGES)),
    ],
    ext_modules=[
        Extension(
            NATIVE,
            [f"loader/{NATIVE.replace('.', '/')}.cpp"],
            extra_compile_args=["-std=c++17", "-O2", "-g0"],
            optional=True,
        )
    ],
)
