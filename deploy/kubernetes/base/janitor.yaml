apiVersion: apps/v1
kind: Deployment
metadata:
  name: janitor
spec:
  replicas: 1
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: { app.kubernetes.io/name: janitor }
  template:
    metadata:
      labels: { app.kubernetes.io/name: janitor, app.kubernetes.io/component: belfry-service }
      annotations: { prometheus.io/scrape: "true", prometheus.io/port: "9460" }
    spec:
      terminationGracePeriodSeconds: 20
      # Service links would set variables such as NATS_PORT to a URL.
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: belfry
          image: belfry:0.3.0
          args: [janitor]
          envFrom:
            - configMapRef: { name: belfry }
          env:
            - name: DATABASE_URL
              valueFrom:
                secretKeyRef: { name: belfry, key: JANITOR_DATABASE_URL }
          ports:
            - { name: ops, containerPort: 9460 }
          startupProbe:
            httpGet: { path: /healthz, port: ops }
            periodSeconds: 2
            failureThreshold: 30
          livenessProbe:
            httpGet: { path: /healthz, port: ops }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: ops }
            timeoutSeconds: 5
          resources:
            requests: { cpu: 20m, memory: 128Mi }
            limits: { memory: 256Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: ca, mountPath: /etc/belfry/ca, readOnly: true }
      volumes:
        - name: ca
          configMap: { name: belfry-ca, optional: true }
