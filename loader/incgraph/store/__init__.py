"""Graphs in Neo4j: written whole or not at all, and read as one version."""
