"""A society of SPADE agents over XMPP that recommends city services."""
