# For the Prometheus Operator. No overlay holds it, since a cluster without that operator would refuse it.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  # The job becomes "belfry/belfry". The alert BelfryServiceDown looks for "belfry" in it.
  name: belfry
  namespace: belfry
spec:
  selector:
    matchLabels: { app.kubernetes.io/component: belfry-service }
  podTargetLabels: [app.kubernetes.io/name]
  podMetricsEndpoints:
    - { port: ops, path: /metrics, interval: 15s }
