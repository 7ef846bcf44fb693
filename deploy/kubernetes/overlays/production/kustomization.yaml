# An outside PostgreSQL, and three NATS servers with TLS that each hold a copy of the stream.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: belfry
resources:
  - ../../base
  - ../../nats
  - nats-budget.yaml
patches:
  - path: nats.patch.yaml
configMapGenerator:
  - name: belfry
    behavior: merge
    literals:
      - NATS_URL=tls://nats-0.nats:4222,tls://nats-1.nats:4222,tls://nats-2.nats:4222
      - NATS_TLS_CA=/etc/belfry/ca/nats.crt
      - STREAM_REPLICAS=3
