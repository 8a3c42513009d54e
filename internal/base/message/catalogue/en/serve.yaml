serve.listen_invalid: 'write --listen as a port, or as 0.0.0.0:PORT to take connections from other machines'
serve.tls_invalid: '--tls-cert and --tls-key: {{.cause}}'
