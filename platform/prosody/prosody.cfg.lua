-- Prosody as a plain, fast router between the society's hosts and outside agents.

local state = ENV_XMPP_STATE or "/state"

data_path = state
certificates = state
log = { { levels = { min = "warn" }, to = "console" } }

c2s_interfaces = { ENV_XMPP_BIND or "*" }
c2s_ports = { tonumber(ENV_XMPP_PORT or 5222) }
c2s_require_encryption = true
c2s_stanza_size_limit = 256 * 1024
ssl = { key = state .. "/xmpp.key", certificate = ENV_XMPP_CERTIFICATE or "/trust/xmpp.crt" }

-- "limits" is left out: a host carries thousands of agents' messages on one connection.
modules_enabled = { "disco", "ping", "register_ibr", "roster", "saslauth", "tls" }
-- Hosts resend what was not acknowledged, so a stored message would only arrive stale.
modules_disabled = { "offline", "s2s", "s2s_auth_certs" }

-- Hosts and stock SPADE agents register themselves. An account gives no rights in the society.
allow_registration = true
authentication = "internal_hashed"

-- With the default 4 KB reads and eager collector, large stanzas cross several times slower.
network_settings = { nagle = false, read_size = 65536 }
network_default_read_size = 65536
gc = { mode = "incremental", threshold = 200, speed = 200 }

VirtualHost(ENV_SMARTSAN_XMPP_DOMAIN or "localhost")
