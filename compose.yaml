# Two replicas on PostgreSQL, behind a proxy that does TLS. See docs/deployment.md.
services:
  proxy:
    image: caddy:2
    ports: ["443:443", "80:80"]
    configs: [{ source: proxy, target: /etc/caddy/Caddyfile }]
    volumes: ["certificates:/data"]
  permitwork:
    build: .
    deploy: { replicas: 2 }
    stop_grace_period: 10m # Running commits finish first.
    depends_on: { database: { condition: service_healthy } }
    environment:
      MAXIMO_URL: ${MAXIMO_URL:?}
      MAXIMO_API_KEY: ${MAXIMO_API_KEY:?}
      MCP_MASTER_KEY: ${MCP_MASTER_KEY:?}
      MCP_PUBLIC_URL: https://${PUBLIC_HOST:?}
      MCP_DATABASE_URL: postgresql://permitwork@database/permitwork
      PGPASSWORD: ${DATABASE_PASSWORD:?}
      FORWARDED_ALLOW_IPS: "*" # Only the proxy can reach this network.
    volumes: ["permitwork:/home/permitwork"] # Archived audit months, which all replicas must see.
  database:
    image: postgres:15
    environment:
      POSTGRES_USER: permitwork
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?}
    healthcheck:
      test: ["CMD", "pg_isready", "-h", "127.0.0.1", "-U", "permitwork"]
      interval: 2s
      retries: 30
    volumes: ["database:/var/lib/postgresql/data"]

configs:
  proxy:
    content: |
      ${PUBLIC_HOST:?} {
        reverse_proxy {
          dynamic a permitwork 8001
          lb_policy round_robin
        }
      }

volumes:
  certificates:
  database:
  permitwork:
