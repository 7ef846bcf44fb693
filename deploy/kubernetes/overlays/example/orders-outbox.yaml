# The outbox of another database, "orders": its migration and its relay.
# The Job and its logs stay until you delete it. A Job cannot be changed, so do that before the next `kubectl apply`.
apiVersion: batch/v1
kind: Job
metadata:
  name: orders-migrate
  labels: { app.kubernetes.io/component: belfry-job }
spec:
  backoffLimit: 10
  template:
    metadata:
      labels: { app.kubernetes.io/name: orders-migrate, app.kubernetes.io/component: belfry-job }
    spec:
      restartPolicy: Never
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
          command: [sh, -c]
          args: [belfry migrate --outbox-only && belfry-grant --outbox-only]
          envFrom:
            - configMapRef: { name: belfry }
          env:
            - name: OUTBOX_DATABASE_URL
              valueFrom:
                secretKeyRef: { name: belfry, key: ORDERS_DATABASE_URL }
            - name: RELAY_DATABASE_URL
              valueFrom:
                secretKeyRef: { name: belfry, key: ORDERS_RELAY_DATABASE_URL }
          resources:
            requests: { cpu: 100m, memory: 128Mi }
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
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: orders-relay
spec:
  replicas: 2
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: { app.kubernetes.io/name: orders-relay }
  template:
    metadata:
      labels: { app.kubernetes.io/name: orders-relay, app.kubernetes.io/component: belfry-service }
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
            matchLabels: { app.kubernetes.io/name: orders-relay }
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
            - name: OUTBOX_DATABASE_URL
              valueFrom:
                secretKeyRef: { name: belfry, key: ORDERS_RELAY_DATABASE_URL }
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
  name: orders-relay
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: orders-relay }
