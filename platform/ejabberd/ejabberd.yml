# One node of an ejabberd cluster that routes between the society's hosts and outside agents.

include_config_file: /tmp/domain.yml

loglevel: warning
net_ticktime: 20

certfiles:
  - /trust/xmpp.crt
  - /cluster/xmpp.key
ca_file: /trust/xmpp.crt
acme:
  auto: false

# No shaper: a host carries thousands of agents' messages on one connection.
listen:
  - port: 5222
    ip: 0.0.0.0
    module: ejabberd_c2s
    starttls_required: true
    max_stanza_size: 262144
    backlog: 128

s2s_access: none
auth_password_format: scram
# Channel binding fails between this ejabberd and slixmpp under TLS 1.3, and costs a second try.
disable_sasl_mechanisms: [DIGEST-MD5, SCRAM-SHA-1-PLUS]

# Hosts and stock SPADE agents register themselves. An account gives no rights in the society.
registration_timeout: infinity

# No mod_offline: hosts resend what was not acknowledged, so a stored message would arrive stale.
modules:
  mod_disco: {}
  mod_ping: {}
  mod_register: {}
  mod_roster: {}
