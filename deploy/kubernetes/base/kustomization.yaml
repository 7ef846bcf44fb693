apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespace.yaml
  - migrate.yaml
  - outbox-relay.yaml
  - notification-writer.yaml
  - query-api.yaml
  - janitor.yaml
  - toolbox.yaml
  - network-policies.yaml
configMapGenerator:
  - name: belfry
    literals:
      - PORT=3000
      - OPS_PORT=9460
