name: llm-gateway

services:
  gateway:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    init: true
    restart: unless-stopped
    # The gateway gives the calls under way 25 seconds to finish.
    stop_grace_period: 30s
    # Provider keys, and any other setting that has a variable.
    env_file: .env
    environment:
      GATEWAY_TOKEN: ${GATEWAY_TOKEN:?Set it in deploy/.env}
      DATABASE_URL: postgres://gateway@postgres/gateway
      # Apart from the address, so that it needs no percent-encoding.
      PGPASSWORD: ${POSTGRES_PASSWORD:?Set it in deploy/.env}
    ports:
      # Plain HTTP, so only for this machine and a reverse proxy on it.
      - 127.0.0.1:4788:4788
    volumes:
      - gateway:/data
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: gateway
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in deploy/.env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP: the server that only sets up a new database listens on a socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=gateway]
      interval: 2s
      retries: 30

volumes:
  gateway:
  postgres:
