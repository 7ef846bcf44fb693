# The Job and its logs stay until you delete it. A Job cannot be changed, so do that before the next `kubectl apply`.
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  labels: { app.kubernetes.io/component: belfry-job }
spec:
  backoffLimit: 10
  template:
    metadata:
      labels: { app.kubernetes.io/name: migrate, app.kubernetes.io/component: belfry-job }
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
          args: [belfry migrate && belfry-grant]
          envFrom:
            - configMapRef: { name: belfry }
          env:
            - name: DATABASE_URL
              valueFrom:
                secretKeyRef: { name: belfry, key: DATABASE_URL }
            - name: RELAY_DATABASE_URL
              valueFrom:
                secretKeyRef: { name: belfry, key: RELAY_DATABASE_URL }
            - name: WRITER_DATABASE_URL
              valueFrom:
                secretKeyRef: { name: belfry, key: WRITER_DATABASE_URL }
            - name: QUERY_API_DATABASE_URL
              valueFrom:
                secretKeyRef: { name: belfry, key: QUERY_API_DATABASE_URL }
            - name: JANITOR_DATABASE_URL
              valueFrom:
                secretKeyRef: { name: belfry, key: JANITOR_DATABASE_URL }
            - name: OPERATOR_DATABASE_URL
              valueFrom:
                secretKeyRef: { name: belfry, key: OPERATOR_DATABASE_URL }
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
