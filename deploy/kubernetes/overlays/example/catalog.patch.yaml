# Under /app, where the module's import of "belfry/catalog" resolves to the image's own copy.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: each-target
spec:
  template:
    spec:
      containers:
        - name: belfry
          env:
            - { name: CATALOG, value: /app/catalog/catalog.mjs }
          volumeMounts:
            - { name: catalog, mountPath: /app/catalog, readOnly: true }
      volumes:
        - name: catalog
          configMap: { name: belfry-catalog }
