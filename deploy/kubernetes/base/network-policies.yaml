# Nothing reaches a pod in this namespace unless another policy allows it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: deny-ingress
spec:
  podSelector: {}
  policyTypes: [Ingress]
---
# The API, from the namespace of the ingress controller or gateway.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: query-api
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: query-api }
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: { belfry/api-client: "true" }
      ports: [{ port: 3000 }]
---
# Metrics, from Prometheus's namespace.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: metrics
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/component: belfry-service }
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: { belfry/monitoring: "true" }
      ports: [{ port: 9460 }]
