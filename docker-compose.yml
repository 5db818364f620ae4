# docker compose up                     the demo city, on Prosody and SQLite
# docker compose --profile cluster up   the same on two ejabberd nodes and PostgreSQL
#
# docs/deployment.md lists the settings. Every secret is made on the first start.

x-build: &build
  context: .
  args:
    BASE: ${SMARTSAN_BASE_IMAGE:-debian:bookworm-slim}

x-checks: &checks
  interval: 2s
  timeout: 10s
  retries: 5
  start_period: 5m

x-container: &container
  pull_policy: never
  restart: unless-stopped
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: json-file
    options: { max-size: 20m, max-file: "5" }

x-host: &host
  <<: *container
  image: ${SMARTSAN_IMAGE:-smartsan}-host
  healthcheck: { <<: *checks, test: [CMD, host-is-ready] }

x-domain: &domain
  SMARTSAN_XMPP_DOMAIN: ${SMARTSAN_XMPP_DOMAIN:-localhost}

x-society: &society
  <<: *domain
  SMARTSAN_EMPTY: ${SMARTSAN_EMPTY:-false}
  SMARTSAN_SCENARIO: ${SMARTSAN_SCENARIO:-}
  SMARTSAN_CORS_ORIGIN: ${SMARTSAN_CORS_ORIGIN:-}
  SMARTSAN_PUBLIC_URL: ${SMARTSAN_PUBLIC_URL:-http://127.0.0.1:${SMARTSAN_HTTP_PORT:-8080}}
  SMARTSAN_XMPP_CA: /trust/xmpp.crt

x-single-host: &single-host
  <<: *host
  profiles: ["", single] # The empty name is the profile that is on when none is asked for.
  environment:
    <<: *society
    SMARTSAN_XMPP: xmpp:5222
    SMARTSAN_HOSTS: ${SMARTSAN_HOSTS:-1}
  volumes: ["data:/data", "trust:/trust:ro"]
  depends_on:
    xmpp: { condition: service_healthy }

x-cluster-host: &cluster-host
  <<: *host
  profiles: [cluster]
  environment:
    <<: *society
    SMARTSAN_XMPP: xmpp-1:5222,xmpp-2:5222
    SMARTSAN_HOSTS: ${SMARTSAN_HOSTS:-2}
    SMARTSAN_DATABASE: postgresql+psycopg://smartsan@postgres/smartsan
    PGPASSFILE: /access/pgpass
    PGSSLMODE: verify-full
    PGSSLROOTCERT: /access/postgres.crt
  volumes: ["cluster-data:/data", "cluster-trust:/trust:ro", "postgres-access:/access:ro"]
  depends_on:
    xmpp-1: { condition: service_healthy }
    xmpp-2: { condition: service_healthy }
    postgres: { condition: service_healthy }

x-ejabberd: &ejabberd
  <<: *container
  profiles: [cluster]
  image: ${SMARTSAN_IMAGE:-smartsan}-ejabberd
  healthcheck:
    <<: *checks
    test: [CMD, bash, -c, "test -e /state/joined && : </dev/tcp/127.0.0.1/5222"]

services:
  xmpp:
    <<: *container
    profiles: ["", single]
    image: ${SMARTSAN_IMAGE:-smartsan}-prosody
    build: { <<: *build, dockerfile: platform/prosody/Dockerfile }
    environment: *domain
    volumes: ["xmpp:/state", "trust:/trust"]
    ports: ["${SMARTSAN_PUBLISH_XMPP:-127.0.0.1}:${SMARTSAN_XMPP_PORT:-5222}:5222"]
    healthcheck: { <<: *checks, test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/5222"] }

  platform:
    <<: *single-host
    build: { <<: *build, dockerfile: platform/Dockerfile }
    command: [platform]
    ports: ["${SMARTSAN_PUBLISH_HTTP:-127.0.0.1}:${SMARTSAN_HTTP_PORT:-8080}:8080"]

  agents:
    <<: *single-host
    command: [agents]
    deploy: { replicas: "${SMARTSAN_HOSTS:-1}" }

  iot_sim:
    <<: *single-host
    command: [iot_sim]

  xmpp-1:
    <<: *ejabberd
    build: { <<: *build, dockerfile: platform/ejabberd/Dockerfile }
    hostname: xmpp-1
    environment: *domain
    volumes: ["xmpp-1:/state", "xmpp-secrets:/cluster", "cluster-trust:/trust"]
    ports: ["${SMARTSAN_PUBLISH_XMPP:-127.0.0.1}:${SMARTSAN_XMPP_PORT:-5222}:5222"]

  xmpp-2:
    <<: *ejabberd
    hostname: xmpp-2
    environment: { <<: *domain, XMPP_JOIN: xmpp-1 }
    volumes: ["xmpp-2:/state", "xmpp-secrets:/cluster", "cluster-trust:/trust"]
    ports: ["${SMARTSAN_PUBLISH_XMPP:-127.0.0.1}:${SMARTSAN_XMPP_PORT_2:-5223}:5222"]

  postgres:
    <<: *container
    profiles: [cluster]
    image: ${SMARTSAN_IMAGE:-smartsan}-postgres
    build: { <<: *build, dockerfile: platform/postgres/Dockerfile }
    volumes: ["postgres:/state", "postgres-access:/access"]
    healthcheck: { <<: *checks, test: [CMD, pg_isready, -q] }

  cluster-platform:
    <<: *cluster-host
    build: { <<: *build, dockerfile: platform/Dockerfile }
    command: [platform]
    ports: ["${SMARTSAN_PUBLISH_HTTP:-127.0.0.1}:${SMARTSAN_HTTP_PORT:-8080}:8080"]

  cluster-web:
    <<: *cluster-host
    command: [web]
    ports: ["${SMARTSAN_PUBLISH_HTTP:-127.0.0.1}:${SMARTSAN_HTTP_PORT_2:-8081}:8080"]

  cluster-agents:
    <<: *cluster-host
    command: [agents]
    deploy: { replicas: "${SMARTSAN_HOSTS:-2}" }

  cluster-iot_sim:
    <<: *cluster-host
    command: [iot_sim]

volumes:
  data:
  trust:
  xmpp:
  cluster-data:
  cluster-trust:
  postgres:
  postgres-access:
  xmpp-1:
  xmpp-2:
  xmpp-secrets:
