# `deploy/make-env live` or `deploy/make-env demo`, then `docker compose up --detach --build`.
#
# HANDBELL_STACK alone chooses the project and its volumes, the config file and the network. So the
# demo and a live installation share no data, and neither can reach the other's providers.
name: handbell-${HANDBELL_STACK:?run deploy/make-env}

x-service: &service
  restart: unless-stopped
  networks: ["${HANDBELL_STACK}"]
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local}

x-image: &image
  <<: *service
  build: .
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  volumes: ["./deploy/${HANDBELL_STACK}.toml:/etc/handbell/handbell.toml:ro"]

x-handbell: &handbell
  <<: *image
  env_file: .env # All of it, such as a plugin's token or HTTPS_PROXY. What follows overrides it.
  environment:
    HANDBELL_CONFIG: /etc/handbell/handbell.toml
    HANDBELL_DATABASE_URL: postgresql://handbell:${POSTGRES_PASSWORD}@postgres:5432/handbell
    HANDBELL_BROKER_URL: amqp://handbell:${RABBITMQ_PASSWORD}@rabbitmq:5672/handbell
    HANDBELL_LOG_LEVEL: ${HANDBELL_LOG_LEVEL:-info}
    GRAFANA_PASSWORD: ""
  depends_on:
    migrate: {condition: service_completed_successfully}
    rabbitmq: {condition: service_healthy}

# The image has no curl. This fetches its argument, past any proxy that .env names.
x-fetch: &fetch "import sys, urllib.request as r; r.build_opener(r.ProxyHandler({})).open(sys.argv[1])"

x-probe: &probe
  interval: 10s
  timeout: 10s
  start_period: 60s

services:
  postgres:
    <<: *service
    image: postgres:17.6-alpine
    environment:
      POSTGRES_USER: handbell
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run deploy/make-env}
      POSTGRES_DB: handbell
    volumes: ["postgres:/var/lib/postgresql/data"]
    shm_size: 256mb
    stop_grace_period: 60s
    healthcheck:
      <<: *probe
      # Over TCP: the server that first sets up the volume listens on its socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, handbell]

  rabbitmq:
    <<: *service
    image: rabbitmq:4.4.1-alpine
    hostname: rabbitmq # Its data is filed under its host name.
    user: rabbitmq # A health check run as root can write a cookie that the server cannot read.
    environment:
      RABBITMQ_DEFAULT_USER: handbell
      RABBITMQ_DEFAULT_PASS: ${RABBITMQ_PASSWORD:?run deploy/make-env}
      RABBITMQ_DEFAULT_VHOST: handbell
    # RabbitMQ cannot skip a series when it upgrades its data. The database holds everything, so
    # each series starts on a volume of its own.
    volumes: ["rabbitmq-4-4:/var/lib/rabbitmq"]
    stop_grace_period: 60s
    healthcheck:
      <<: *probe
      test: [CMD, rabbitmq-diagnostics, --quiet, check_port_listener, "5672"]

  migrate:
    <<: *handbell
    command: [handbell, migrate]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  worker:
    <<: *handbell
    # Without --skip-logging, Dramatiq's parent process adds lines that are not JSON.
    command: [dramatiq, actors, --processes, "1", --skip-logging]
    # The most that the calls in flight get, to end and be recorded. It must exceed every lease;
    # mail's is the longest, 165 seconds by default.
    stop_grace_period: 600s
    healthcheck:
      <<: *probe
      test: [CMD, python, -c, *fetch, "http://127.0.0.1:9191/healthz"]

  api:
    <<: *handbell
    command: [handbell, serve]
    networks: ["${HANDBELL_STACK}", published]
    ports: ["127.0.0.1:8025:8025"]
    stop_grace_period: 30s
    healthcheck:
      <<: *probe
      test: [CMD, python, -c, *fetch, "http://127.0.0.1:8025/readyz"]

  prometheus:
    <<: *service
    image: prom/prometheus:v3.5.0
    volumes:
      - ./deploy/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./grafana/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus
    healthcheck:
      <<: *probe
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]

  grafana:
    <<: *service
    image: grafana/grafana:12.1.1
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?run deploy/make-env}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/handbell.json
      # Each of the rest stops a call to grafana.com or to another outside host.
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_NEWS_NEWS_FEED_ENABLED: "false"
      GF_PLUGINS_PLUGIN_ADMIN_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
      GF_PLUGINS_PUBLIC_KEY_RETRIEVAL_DISABLED: "true"
      GF_SECURITY_DISABLE_GRAVATAR: "true"
      GF_SNAPSHOTS_EXTERNAL_ENABLED: "false"
    volumes:
      - ./grafana/provisioning/datasources:/etc/grafana/provisioning/datasources:ro
      - ./grafana/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ./grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    networks: ["${HANDBELL_STACK}", published]
    ports: ["127.0.0.1:3000:3000"]
    healthcheck:
      <<: *probe
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]

  # These two get only DEMO_ variables, which a live .env does not have.
  stand-ins:
    <<: *image
    profiles: [demo]
    networks: [demo]
    command:
      [python, -m, handbell.standins, --slack, "0.0.0.0:8081", --twilio, "0.0.0.0:8082",
       --smtp, "0.0.0.0:8083", --mail-hook, "http://api:8025/hooks/email", --callback-host, api]
    environment:
      MAIL_HOOK_SECRET: ${DEMO_MAIL_HOOK_SECRET:-}
      TWILIO_AUTH_TOKEN: ${DEMO_TWILIO_TOKEN:-}
    healthcheck:
      <<: *probe
      test: [CMD, python, -c, *fetch, "http://127.0.0.1:8081/api/"]

  traffic:
    <<: *image
    profiles: [demo]
    networks: [demo]
    command: [python, -m, handbell.standins.traffic]
    environment:
      HANDBELL_CONFIG: /etc/handbell/handbell.toml
      HANDBELL_DATABASE_URL: postgresql://handbell:${DEMO_POSTGRES_PASSWORD:-}@postgres:5432/handbell
      DEMO_ENCRYPTION_KEY: ${DEMO_ENCRYPTION_KEY:-}
    restart: "no"
    depends_on:
      api: {condition: service_healthy}
      stand-ins: {condition: service_healthy}

networks:
  live: {}
  demo: {internal: true} # No route out.
  published: {} # Docker publishes no port from an internal network.

volumes:
  postgres: {}
  rabbitmq-4-4: {}
  prometheus: {}
  grafana: {}
