apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
configMapGenerator:
  - name: nats
    files: [single.conf, cluster.conf, permissions.conf, start.sh]
