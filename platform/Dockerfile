# The image of every SMARTSAN host. Build it from the project's root.
ARG BASE=debian:bookworm-slim
FROM ${BASE}

RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates python3-venv \
    && rm -rf /var/lib/apt/lists/* /var/cache/apt/archives/*.deb \
    && useradd --uid 10001 --no-create-home smartsan \
    && install -d -o smartsan -m 700 /data

# The package is installed while still empty, so a change to the source reinstalls nothing.
WORKDIR /opt/smartsan
COPY pyproject.toml constraints.txt ./
RUN mkdir -p src/smartsan && touch README.md src/smartsan/__init__.py \
    && python3 -m venv venv \
    && venv/bin/pip install --no-cache-dir -c constraints.txt -e '.[gis,mqtt,postgres]'

COPY platform/start-host platform/host-is-ready /usr/local/bin/
COPY config config
COPY src src
RUN chmod -R a+rX config src /usr/local/bin && python3 -m compileall -q src

ENV PATH=/opt/smartsan/venv/bin:$PATH PYTHONUNBUFFERED=1 SMARTSAN_DATA=/data SMARTSAN_BIND=0.0.0.0
USER smartsan
ENTRYPOINT ["start-host"]
