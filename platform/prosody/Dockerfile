ARG BASE=debian:bookworm-slim
FROM ${BASE}

RUN apt-get update \
    && apt-get install -y --no-install-recommends lua-unbound openssl prosody \
    && rm -rf /var/lib/apt/lists/* /var/cache/apt/archives/*.deb /etc/prosody/* /etc/ssl/private/* \
    && useradd --uid 10001 --no-create-home smartsan \
    && install -d -o smartsan -m 700 /state /trust

COPY --chown=smartsan platform/make-certificate platform/prosody/start platform/prosody/prosody.cfg.lua /opt/xmpp/
USER smartsan
CMD ["/opt/xmpp/start"]
