# Run `countersign deploy init` first: it writes every file in secrets/. See docs/deploy.md.
name: countersign

x-long-running: &long-running
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local}

x-confined: &confined
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  init: true

x-patience: &patience
  interval: 5s
  timeout: 5s
  retries: 6
  start_period: 2m

x-service: &service
  <<: [*long-running, *confined]
  stop_grace_period: 30s
  depends_on: &released
    release: {condition: service_completed_successfully}
  healthcheck:
    <<: *patience
    test:
      - CMD
      - python
      - -c
      - >-
        import http.client, os;
        port = http.client.HTTPConnection("127.0.0.1", int(os.environ["COUNTERSIGN_INTERNAL_PORT"]));
        port.request("GET", "/readyz");
        raise SystemExit(port.getresponse().status != 200)

x-build: &build
  context: ..
  dockerfile: deploy/Dockerfile

x-postgres: &postgres
  <<: *long-running
  image: postgres:17.6-alpine
  # An error's detail and statement can quote a customer's row.
  command: [postgres, --max_connections=200, --log_error_verbosity=terse, --log_min_error_statement=panic]
  shm_size: 256m
  healthcheck:
    <<: *patience
    # Over TCP, which stays closed while a first start is still making the cluster.
    test: [CMD, pg_isready, --host=127.0.0.1, --username=postgres]

services:
  gateway:
    <<: *service
    build: {<<: *build, args: {SERVICE: gateway}}
    env_file: [{path: secrets/gateway.env, format: raw}]
    ports: ["127.0.0.1:8000:8000"]

  classifier:
    <<: *service
    build: {<<: *build, args: {SERVICE: classifier}}
    env_file: [{path: secrets/classifier.env, format: raw}]

  retriever:
    <<: *service
    build: {<<: *build, args: {SERVICE: retriever}}
    env_file: [{path: secrets/retriever.env, format: raw}]
    depends_on:
      <<: *released
      weaviate: {condition: service_healthy}

  refunds:
    <<: *service
    build: {<<: *build, args: {SERVICE: refunds}}
    env_file: [{path: secrets/refunds.env, format: raw}]

  approvals:
    <<: *service
    build: {<<: *build, args: {SERVICE: approvals}}
    env_file: [{path: secrets/approvals.env, format: raw}]
    ports: ["127.0.0.1:8001:8001"]
    networks: [default, approvals]

  release:
    <<: *confined
    build: {<<: *build, target: cli}
    command: [deploy, release]
    env_file: [{path: secrets/release.env, format: raw}]
    networks: [default, approvals]
    depends_on:
      nats: {condition: service_healthy}
      postgres: {condition: service_healthy}
      approvals-postgres: {condition: service_healthy}

  cli:
    <<: *confined
    build: {<<: *build, target: cli}
    env_file: [{path: secrets/cli.env, format: raw}]
    profiles: [tools]

  nats:
    <<: *long-running
    image: nats:2.15.1-alpine
    command: [--config, /etc/nats/users.conf, --jetstream, --store_dir, /data, --http_port, "8222"]
    env_file: [{path: secrets/nats.env, format: raw}]
    volumes: ["nats:/data", "./secrets/nats.conf:/etc/nats/users.conf:ro"]
    healthcheck:
      <<: *patience
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8222/healthz"]

  postgres:
    <<: *postgres
    env_file: [{path: secrets/postgres.env, format: raw}]
    volumes: ["postgres:/var/lib/postgresql/data"]

  approvals-postgres:
    <<: *postgres
    env_file: [{path: secrets/approvals-postgres.env, format: raw}]
    volumes: ["approvals-postgres:/var/lib/postgresql/data"]
    networks: [approvals]

  weaviate:
    <<: *long-running
    image: semitechnologies/weaviate:1.38.3
    env_file: [{path: secrets/weaviate.env, format: raw}]
    environment:
      AUTHENTICATION_ANONYMOUS_ACCESS_ENABLED: "false"
      AUTHENTICATION_APIKEY_ENABLED: "true"
      AUTHENTICATION_APIKEY_USERS: retriever
      CLUSTER_HOSTNAME: weaviate
      DEFAULT_VECTORIZER_MODULE: none
      DISABLE_TELEMETRY: "true"
      PERSISTENCE_DATA_PATH: /var/lib/weaviate
    volumes: ["weaviate:/var/lib/weaviate"]
    healthcheck:
      <<: *patience
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/v1/.well-known/ready"]

  jaeger:
    <<: *long-running
    image: jaegertracing/all-in-one:1.76.0
    environment:
      COLLECTOR_OTLP_HTTP_HOST_PORT: 0.0.0.0:4318
      MEMORY_MAX_TRACES: "5000"
    healthcheck:
      <<: *patience
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:14269/"]

networks:
  approvals: {internal: true}

volumes:
  nats:
  postgres:
  approvals-postgres:
  weaviate:
