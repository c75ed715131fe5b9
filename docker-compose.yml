# Neo4j for incgraph, in place of the server that it runs itself. See docs/database.md.
services:
  neo4j:
    image: neo4j:5.26.30-community
    restart: unless-stopped
    stop_grace_period: 2m
    ports:
      - "127.0.0.1:7474:7474" # Browser
      - "127.0.0.1:7687:7687" # Bolt
    # No env_file: the image takes NEO4J_URI and its kin for settings, and an unknown one stops the server.
    environment:
      NEO4J_AUTH: "neo4j/${NEO4J_PASSWORD:?copy .env.example to .env and choose a password}"
      NEO4J_server_memory_heap_max__size: "${INCGRAPH_HEAP:-2g}"
      NEO4J_server_memory_pagecache_size: "${INCGRAPH_PAGECACHE:-512m}"
      NEO4J_db_tx__log_rotation_retention__policy: keep_none
      NEO4J_db_tx__log_preallocate: "false"
      NEO4J_db_transaction_timeout: 10m
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
    volumes:
      - data:/data
    healthcheck:
      # HTTP comes up after Bolt and the databases, and asking it needs no password on a command line.
      test: ["CMD", "wget", "--quiet", "--output-document=/dev/null", "http://127.0.0.1:7474/"]
      interval: 5s
      timeout: 5s
      retries: 12
      start_period: 2m

volumes:
  data:
