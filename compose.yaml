# PROJECT=/path/to/project POSTGRES_PASSWORD=letters-and-digits docker compose up --build
# The project's threadkeep.yaml needs the line   database: "${DATABASE_URL}"
services:
  threadkeep:
    build: .
    command: [serve, --host, 0.0.0.0, --workers, "2"]
    environment:
      DATABASE_URL: postgresql://threadkeep:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}@postgres/threadkeep
    ports: ["127.0.0.1:8000:8000"]
    volumes:
      - ${PROJECT:?Set PROJECT to the absolute path of your project}:/project
      - state:/project/.threadkeep
    depends_on:
      postgres: {condition: service_healthy}
    init: true
    restart: unless-stopped
    stop_grace_period: 40s  # More than limits.drain_seconds, so that turns can finish.

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: threadkeep
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, because the server that sets up a new database listens only on a Unix socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, threadkeep]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  state:
  postgres:
