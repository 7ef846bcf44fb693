# First: (umask 077; deploy/new-secrets.sh > .env). See docs/deployment.md.

# A setting without a value is taken from .env, if it is there.
x-settings: &settings
  NATS_URL: nats://nats:4222
  OPS_PORT: "9460"
  DATABASE_POOL_SIZE:
  DATABASE_PREPARED_STATEMENTS:
  OUTBOX_SCHEMA:
  CATALOG:
  LOCALE:
  TIME_ZONE:
  RETRY_DELAYS:
  LEASE_SECONDS:
  JANITOR_SCHEDULE:
  AUDIT_RETENTION_DAYS:
  LOG_LEVEL:

# Docker's default keeps every line.
x-logging: &logging
  driver: json-file
  options: { max-size: 20m, max-file: "5" }

# Each service builds the same image, from one cache, so none looks for it in a registry.
x-belfry: &belfry
  build: { context: ., dockerfile: deploy/Dockerfile }
  logging: *logging
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-service: &service
  <<: *belfry
  restart: unless-stopped
  stop_grace_period: 15s
  depends_on:
    migrate: { condition: service_completed_successfully }
    nats: { condition: service_healthy }
  healthcheck:
    test:
      - CMD
      - node
      - -e
      - fetch('http://127.0.0.1:' + process.env.OPS_PORT + '/readyz').then((r) => process.exit(Number(!r.ok)))
    interval: 10s
    timeout: 8s
    start_period: 30s

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    logging: *logging
    shm_size: 256mb
    environment:
      POSTGRES_USER: belfry
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?write .env with deploy/new-secrets.sh}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP: while it sets itself up, the image runs a server on its socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=belfry]
      interval: 5s
      start_period: 60s

  nats:
    image: nats:2.15.1-alpine
    restart: unless-stopped
    logging: *logging
    command: [nats-server, --config, /etc/nats/single.conf]
    environment:
      NATS_RELAY_PASSWORD: ${NATS_RELAY_PASSWORD:?}
      NATS_WRITER_PASSWORD: ${NATS_WRITER_PASSWORD:?}
      NATS_QUERY_API_PASSWORD: ${NATS_QUERY_API_PASSWORD:?}
      NATS_OPERATOR_PASSWORD: ${NATS_OPERATOR_PASSWORD:?}
      NATS_SYSTEM_PASSWORD: ${NATS_SYSTEM_PASSWORD:?see Upgrading in docs/deployment.md}
      NATS_BUSINESS_PASSWORD: ${NATS_BUSINESS_PASSWORD:?}
      NATS_DIRECTORY_PASSWORD: ${NATS_DIRECTORY_PASSWORD:?}
    volumes: ["nats:/data", "./deploy/nats:/etc/nats:ro"]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8222/healthz"]
      interval: 5s
      start_period: 30s

  migrate:
    <<: *belfry
    entrypoint: [sh, -c]
    command: [belfry migrate && belfry-grant]
    environment:
      <<: *settings
      DATABASE_URL: postgres://belfry:${POSTGRES_PASSWORD:?}@postgres:5432/belfry
      RELAY_DATABASE_URL: ${RELAY_DATABASE_URL:?see Upgrading in docs/deployment.md}
      WRITER_DATABASE_URL: ${WRITER_DATABASE_URL:?see Upgrading in docs/deployment.md}
      QUERY_API_DATABASE_URL: ${QUERY_API_DATABASE_URL:?see Upgrading in docs/deployment.md}
      JANITOR_DATABASE_URL: ${JANITOR_DATABASE_URL:?see Upgrading in docs/deployment.md}
      OPERATOR_DATABASE_URL: ${OPERATOR_DATABASE_URL:?see Upgrading in docs/deployment.md}
    depends_on:
      postgres: { condition: service_healthy }

  outbox-relay:
    <<: *service
    command: [outbox-relay]
    environment:
      <<: *settings
      DATABASE_URL: ${RELAY_DATABASE_URL:?}
      NATS_USER: outbox-relay
      NATS_PASSWORD: ${NATS_RELAY_PASSWORD:?}

  notification-writer:
    <<: *service
    command: [notification-writer]
    environment:
      <<: *settings
      DATABASE_URL: ${WRITER_DATABASE_URL:?}
      NATS_USER: notification-writer
      NATS_PASSWORD: ${NATS_WRITER_PASSWORD:?}

  query-api:
    <<: *service
    command: [query-api]
    ports: ["${BELFRY_LISTEN:-127.0.0.1:3000}:3000"]
    environment:
      <<: *settings
      DATABASE_URL: ${QUERY_API_DATABASE_URL:?}
      PORT: "3000"
      NATS_USER: query-api
      NATS_PASSWORD: ${NATS_QUERY_API_PASSWORD:?}
      KEEP_ALIVE_SECONDS:
      CORS_ORIGINS:
      ADMIN_JWT_SECRET:
      ADMIN_JWT_PREVIOUS_SECRET:
      ADMIN_JWKS_URL:
      ADMIN_AUTH_URL:
      ADMIN_JWT_ISSUER:
      ADMIN_JWT_AUDIENCE:
      ADMIN_JWT_AUDIENCE_CLAIM:
      ADMIN_ID_CLAIM:
      ADMIN_TENANT_CLAIM:
      CUSTOMER_JWT_SECRET:
      CUSTOMER_JWT_PREVIOUS_SECRET:
      CUSTOMER_JWKS_URL:
      CUSTOMER_AUTH_URL:
      CUSTOMER_JWT_ISSUER:
      CUSTOMER_JWT_AUDIENCE:
      CUSTOMER_JWT_AUDIENCE_CLAIM:
      CUSTOMER_ID_CLAIM:
      CUSTOMER_TENANT_CLAIM:

  janitor:
    <<: *service
    command: [janitor]
    environment:
      <<: *settings
      DATABASE_URL: ${JANITOR_DATABASE_URL:?}

  # An idle container in which to run the operator's commands, which need more privileges than any service has.
  toolbox:
    <<: *belfry
    restart: unless-stopped
    init: true
    entrypoint: [sleep]
    command: [infinity]
    # For the copy of a large file that belfry directory sync keeps while it runs.
    tmpfs: [/tmp]
    environment:
      <<: *settings
      DATABASE_URL: ${OPERATOR_DATABASE_URL:?}
      NATS_USER: operator
      NATS_PASSWORD: ${NATS_OPERATOR_PASSWORD:?}

# Business services join this network to reach PostgreSQL and NATS.
networks:
  default: { name: belfry }

volumes:
  postgres:
  nats:
