# One replica holds the outbox's lease; the other takes over within seconds.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: outbox-relay
spec:
  replicas: 2
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: { app.kubernetes.io/name: outbox-relay }
  template:
    metadata:
      labels: { app.kubernetes.io/name: outbox-relay, app.kubernetes.io/component: belfry-service }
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
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: outbox-relay }
      containers:
        - name: belfry
          image: belfry:0.3.0
          args: [outbox-relay]
          envFrom:
            - configMapRef: { name: belfry }
          env:
            - name: DATABASE_URL
              valueFrom:
                secretKeyRef: { name: belfry, key: RELAY_DATABASE_URL }
            - { name: NATS_USER, value: outbox-relay }
            - name: NATS_PASSWORD
              valueFrom:
                secretKeyRef: { name: belfry, key: NATS_RELAY_PASSWORD }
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
            requests: { cpu: 100m, memory: 192Mi }
            limits: { memory: 384Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: ca, mountPath: /etc/belfry/ca, readOnly: true }
      volumes:
        - name: ca
          configMap: { name: belfry-ca, optional: true }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: outbox-relay
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: outbox-relay }
