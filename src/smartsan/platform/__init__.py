"""Hosts, the XMPP link, FIPA messages, the store, the AMS, the DF and the group repository."""
