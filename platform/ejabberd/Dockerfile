ARG BASE=debian:bookworm-slim
FROM ${BASE}

# ejabberdctl runs only as the user of that name. Its id is the hosts', which read /trust.
RUN useradd --uid 10001 --no-create-home --home-dir /cluster ejabberd \
    && apt-get update \
    && apt-get install -y --no-install-recommends ejabberd openssl \
    && rm -rf /var/lib/apt/lists/* /var/cache/apt/archives/*.deb /etc/ejabberd/*.pem \
        /var/lib/ejabberd /cluster \
    && install -d -o ejabberd -m 700 /state /cluster /trust

COPY --chown=ejabberd platform/make-certificate platform/ejabberd/start platform/ejabberd/rejoin.erl /opt/xmpp/
COPY --chown=ejabberd platform/ejabberd/ejabberd.yml platform/ejabberd/ejabberdctl.cfg /etc/ejabberd/
USER ejabberd
CMD ["/opt/xmpp/start"]
