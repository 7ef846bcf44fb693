apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: nats
  # An upgrade applies everything else first, by this label.
  labels: { app.kubernetes.io/name: nats }
spec:
  serviceName: nats
  replicas: 1
  # No server of a cluster is ready before a second one is up.
  podManagementPolicy: Parallel
  selector:
    matchLabels: { app.kubernetes.io/name: nats }
  template:
    metadata:
      labels: { app.kubernetes.io/name: nats }
    spec:
      # Service links would set variables such as NATS_PORT to a URL.
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: nats
          image: nats:2.15.1-alpine
          command: [nats-server]
          args: [--config, /etc/nats/single.conf]
          env:
            - name: NATS_RELAY_PASSWORD
              valueFrom:
                secretKeyRef: { name: belfry, key: NATS_RELAY_PASSWORD }
            - name: NATS_WRITER_PASSWORD
              valueFrom:
                secretKeyRef: { name: belfry, key: NATS_WRITER_PASSWORD }
            - name: NATS_QUERY_API_PASSWORD
              valueFrom:
                secretKeyRef: { name: belfry, key: NATS_QUERY_API_PASSWORD }
            - name: NATS_OPERATOR_PASSWORD
              valueFrom:
                secretKeyRef: { name: belfry, key: NATS_OPERATOR_PASSWORD }
            - name: NATS_SYSTEM_PASSWORD
              valueFrom:
                secretKeyRef: { name: belfry, key: NATS_SYSTEM_PASSWORD }
            - name: NATS_BUSINESS_PASSWORD
              valueFrom:
                secretKeyRef: { name: belfry, key: NATS_BUSINESS_PASSWORD }
            - name: NATS_DIRECTORY_PASSWORD
              valueFrom:
                secretKeyRef: { name: belfry, key: NATS_DIRECTORY_PASSWORD }
          ports:
            - { name: client, containerPort: 4222 }
            - { name: monitor, containerPort: 8222 }
          startupProbe:
            httpGet: { path: /healthz, port: monitor }
            failureThreshold: 90
          livenessProbe:
            httpGet: { path: "/healthz?js-enabled-only=true", port: monitor }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: "/healthz?js-server-only=true", port: monitor }
            timeoutSeconds: 5
          resources:
            requests: { cpu: 200m, memory: 512Mi }
            limits: { memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: config, mountPath: /etc/nats, readOnly: true }
            - { name: data, mountPath: /data }
      volumes:
        - name: config
          configMap: { name: nats }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 5Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: nats
spec:
  clusterIP: None
  # The servers must find each other in order to become ready.
  publishNotReadyAddresses: true
  selector: { app.kubernetes.io/name: nats }
  ports:
    - { name: client, port: 4222 }
---
# Clients are Belfry and the business services; routes are for the other servers.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: nats
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: nats }
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - key: app.kubernetes.io/component
                operator: In
                values: [belfry-service, belfry-job, belfry-toolbox]
        - namespaceSelector:
            matchLabels: { belfry/producer: "true" }
      ports: [{ port: 4222 }]
    - from:
        - podSelector:
            matchLabels: { app.kubernetes.io/name: nats }
      ports: [{ port: 6222 }]
