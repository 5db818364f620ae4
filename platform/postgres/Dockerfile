ARG BASE=debian:bookworm-slim
FROM ${BASE}

RUN apt-get update \
    && apt-get install -y --no-install-recommends openssl postgresql-common \
    && echo 'create_main_cluster = false' >>/etc/postgresql-common/createcluster.conf \
    && apt-get install -y --no-install-recommends postgresql-15 \
    && rm -rf /var/lib/apt/lists/* /var/cache/apt/archives/*.deb /etc/ssl/private/* \
    && useradd --uid 10001 --no-create-home smartsan \
    && install -d -o smartsan -m 700 /state /access

COPY --chown=smartsan platform/make-certificate platform/postgres/start /opt/postgres/
ENV PATH=/usr/lib/postgresql/15/bin:$PATH PGHOST=/tmp PGUSER=smartsan PGDATABASE=smartsan
USER smartsan
# PostgreSQL's fast shutdown; on SIGTERM it would wait for every client to leave.
STOPSIGNAL SIGINT
CMD ["/opt/postgres/start"]
