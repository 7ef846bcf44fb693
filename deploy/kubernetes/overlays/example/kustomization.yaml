# A team's own overlay, to copy: production with its image, settings and catalog, and a relay for another database.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: belfry
resources:
  - ../production
  - orders-outbox.yaml
images:
  - { name: belfry, newName: registry.example.com/belfry, newTag: 0.3.0 }
patches:
  - path: catalog.patch.yaml
    target: { kind: Deployment, name: notification-writer|query-api|janitor|toolbox }
configMapGenerator:
  - name: belfry-catalog
    files: [catalog.mjs]
  - name: belfry
    behavior: merge
    literals:
      - CORS_ORIGINS=https://admin.example.com
