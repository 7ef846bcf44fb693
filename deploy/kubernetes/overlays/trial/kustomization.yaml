# Everything in one namespace: one PostgreSQL, one NATS server, no TLS.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: belfry
resources:
  - ../../base
  - ../../nats
  - postgres.yaml
images:
  - { name: belfry, newName: belfry, newTag: 0.3.0 }
replicas:
  - { name: outbox-relay, count: 1 }
  - { name: notification-writer, count: 1 }
configMapGenerator:
  - name: belfry
    behavior: merge
    literals:
      - NATS_URL=nats://nats:4222
