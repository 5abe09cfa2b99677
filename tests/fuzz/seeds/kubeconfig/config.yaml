current-context: a
contexts:
  - {name: a, context: {cluster: a, user: a, namespace: ci}}
clusters:
  - {name: a, cluster: {server: "https://u:p%40@[::1]:6443/x", certificate-authority-data: YQ==, tls-server-name: a}}
users:
  - {name: b, user: {token: t, client-certificate: a.crt, client-key-data: YQ==}}
  - name: a
    user:
      exec:
        apiVersion: client.authentication.k8s.io/v1
        command: ./login
        args: [a]
        env: [{name: A, value: b}]
        provideClusterInfo: true
