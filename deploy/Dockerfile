# One service:       docker build -f deploy/Dockerfile --build-arg SERVICE=refunds .
# The command line:  docker build -f deploy/Dockerfile --target cli .

FROM python:3.11-slim-bookworm AS base
ENV PATH=/opt/venv/bin:$PATH \
    PYTHONDONTWRITEBYTECODE=1 \
    PYTHONUNBUFFERED=1 \
    COUNTERSIGN_CACHE_DIR=/opt/cache \
    COUNTERSIGN_ENVIRONMENT=production

FROM base AS build
RUN pip install --no-cache-dir uv && uv venv /opt/venv && mkdir /opt/cache
ENV VIRTUAL_ENV=/opt/venv UV_NO_CACHE=1 UV_COMPILE_BYTECODE=1
WORKDIR /source

FROM build AS build-cli
COPY . .
RUN uv pip install --no-sources -c constraints.txt .

FROM build AS build-service
ARG SERVICE
RUN test -n "$SERVICE" || { echo "Name a service: --build-arg SERVICE=gateway" >&2; exit 1; }
COPY constraints.txt deploy/warm_cache.py ./
COPY libs/contracts libs/contracts
COPY libs/runtime libs/runtime
COPY services/$SERVICE services/$SERVICE
RUN uv pip install --no-sources -c constraints.txt ./libs/contracts ./libs/runtime "./services/$SERVICE" \
    && ln -s "countersign-$SERVICE" /opt/venv/bin/countersign-service
RUN python warm_cache.py "$SERVICE" && chmod -R a+rX /opt/cache

FROM base AS unprivileged
RUN useradd --uid 10001 --no-create-home --home-dir /tmp --shell /usr/sbin/nologin countersign
USER 10001
WORKDIR /tmp

FROM unprivileged AS cli
COPY --from=build-cli /opt /opt
ENTRYPOINT ["countersign"]

FROM unprivileged AS service
COPY --from=build-service /opt /opt
ENV HF_HUB_OFFLINE=1
ENTRYPOINT ["countersign-service"]
