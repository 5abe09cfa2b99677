# The webhook's certificates between renewals. A key does not belong in a repository, so the test fills in each $name.
apiVersion: v1
kind: Secret
metadata: {name: stepdown-webhook, namespace: stepdown}
type: Opaque
stringData:
  stepdown-format: "1"
  ca.crt: $authority
  ca.key: $authority_key
  tls.crt: $certificate
  tls.key: $key
  next-ca.crt: ""
  next-ca.key: ""
  previous-ca.crt: ""
