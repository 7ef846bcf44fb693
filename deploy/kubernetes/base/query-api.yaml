apiVersion: apps/v1
kind: Deployment
metadata:
  name: query-api
spec:
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: { app.kubernetes.io/name: query-api }
  template:
    metadata:
      labels: { app.kubernetes.io/name: query-api, app.kubernetes.io/component: belfry-service }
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
            matchLabels: { app.kubernetes.io/name: query-api }
      containers:
        - name: belfry
          image: belfry:0.3.0
          args: [query-api]
          envFrom:
            - configMapRef: { name: belfry }
          env:
            - name: DATABASE_URL
              valueFrom:
                secretKeyRef: { name: belfry, key: QUERY_API_DATABASE_URL }
            - { name: NATS_USER, value: query-api }
            - name: NATS_PASSWORD
              valueFrom:
                secretKeyRef: { name: belfry, key: NATS_QUERY_API_PASSWORD }
            - name: ADMIN_JWT_SECRET
              valueFrom:
                secretKeyRef: { name: belfry, key: ADMIN_JWT_SECRET, optional: true }
            - name: ADMIN_JWT_PREVIOUS_SECRET
              valueFrom:
                secretKeyRef: { name: belfry, key: ADMIN_JWT_PREVIOUS_SECRET, optional: true }
            - name: CUSTOMER_JWT_SECRET
              valueFrom:
                secretKeyRef: { name: belfry, key: CUSTOMER_JWT_SECRET, optional: true }
            - name: CUSTOMER_JWT_PREVIOUS_SECRET
              valueFrom:
                secretKeyRef: { name: belfry, key: CUSTOMER_JWT_PREVIOUS_SECRET, optional: true }
          ports:
            - { name: http, containerPort: 3000 }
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
          lifecycle:
            # Requests keep arriving until every node has dropped this pod from the Service.
            preStop:
              exec: { command: [sleep, "5"] }
          resources:
            requests: { cpu: 500m, memory: 192Mi }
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
  name: query-api
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: query-api }
---
apiVersion: v1
kind: Service
metadata:
  name: query-api
spec:
  selector: { app.kubernetes.io/name: query-api }
  ports:
    - { name: http, port: 80, targetPort: http }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: query-api
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: query-api }
  minReplicas: 2
  maxReplicas: 6
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 80 }
